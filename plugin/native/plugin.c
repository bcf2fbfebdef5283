/* The Vamp plugin. It holds no analysis: it gathers the host's blocks into chunks for a Python
 * worker, and hands back the worker's features when the audio ends.
 *
 * A host calls instantiate, setParameter and initialise, then process for each block and
 * getRemainingFeatures, and then reset for another run or cleanup. A worker lives only from a
 * run's first block to its end. Instances share nothing that changes. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "descriptors.h"
#include "results.h"
#include "worker.h"

enum {
    CHUNK_FRAMES = 1 << 16, /* enough that Python's cost for each chunk does not show */
    PREFERRED_BLOCK = 2048, /* the host's padding leaves the end uncertain by up to one block */
};

typedef struct {
    struct { /* sent as it stands */
        uint32_t fingerprint, channels, block;
        float rate, parameters[PARAMETER_COUNT];
    } setup;
    unsigned step;
    float *chunk;  /* CHUNK_FRAMES for each channel */
    uint32_t held; /* frames in the chunk */
    bool running;
    double origin; /* the time of the run's first block */
    Worker worker;
    Results results; /* kept until the next run ends */
} Plugin;

static VampFeatureList no_features[OUTPUT_COUNT];

static void *instantiate(const VampPluginDescriptor *descriptor, float rate) {
    Plugin *plugin = calloc(1, sizeof *plugin);
    if (!plugin) return NULL;
    plugin->setup.fingerprint = FINGERPRINT;
    plugin->setup.rate = rate;
    for (unsigned index = 0; index < descriptor->parameterCount; index++)
        plugin->setup.parameters[index] = descriptor->parameters[index]->defaultValue;
    return plugin;
}

static void reset(void *handle) {
    Plugin *plugin = handle;
    worker_stop(&plugin->worker);
    memset(&plugin->worker, 0, sizeof plugin->worker);
    plugin->held = 0;
    plugin->running = false;
}

static void cleanup(void *handle) {
    Plugin *plugin = handle;
    reset(plugin);
    results_free(&plugin->results);
    free(plugin->chunk);
    free(plugin);
}

static int initialise(void *handle, unsigned channels, unsigned step, unsigned block) {
    Plugin *plugin = handle;
    if (channels < 1 || channels > MAX_CHANNELS || step < 1 || step > block) {
        fprintf(stderr, ERROR_PREFIX "needs 1 to %d channels, and a step no longer than a block\n",
                MAX_CHANNELS);
        return false;
    }
    reset(plugin);
    plugin->setup.channels = channels;
    plugin->setup.block = block;
    plugin->step = step;
    free(plugin->chunk);
    plugin->chunk = malloc(sizeof(float) * channels * CHUNK_FRAMES);
    return plugin->chunk != NULL;
}

static float *chunk_channel(Plugin *plugin, size_t channel) {
    return plugin->chunk + channel * CHUNK_FRAMES;
}

/* An empty chunk ends the audio. */
static void send_chunk(Plugin *plugin) {
    worker_send(&plugin->worker, &plugin->held, sizeof plugin->held);
    for (unsigned channel = 0; channel < plugin->setup.channels; channel++)
        worker_send(&plugin->worker, chunk_channel(plugin, channel), plugin->held * sizeof(float));
    const double rate = plugin->setup.rate;
    if (rate >= 1) plugin->worker.seconds_sent += plugin->held / rate;
    plugin->held = 0;
}

static VampFeatureList *process(void *handle, const float *const *channels, int sec, int nsec) {
    Plugin *plugin = handle;
    if (!plugin->chunk) return no_features;
    const unsigned block = plugin->setup.block;
    unsigned taken = block - plugin->step; /* what came already with the block before */
    if (!plugin->running) {
        plugin->running = true;
        plugin->origin = sec + nsec / 1e9;
        taken = 0;
        worker_start(&plugin->worker);
        worker_send(&plugin->worker, &plugin->setup, sizeof plugin->setup);
    }
    while (taken < block) {
        unsigned room = CHUNK_FRAMES - plugin->held;
        unsigned count = block - taken < room ? block - taken : room;
        for (unsigned channel = 0; channel < plugin->setup.channels; channel++)
            memcpy(chunk_channel(plugin, channel) + plugin->held, channels[channel] + taken,
                   count * sizeof(float));
        taken += count;
        plugin->held += count;
        if (plugin->held == CHUNK_FRAMES) send_chunk(plugin);
    }
    return no_features;
}

static VampFeatureList *get_remaining_features(void *handle) {
    Plugin *plugin = handle;
    if (!plugin->running) return no_features;
    if (plugin->held) send_chunk(plugin);
    send_chunk(plugin);
    results_receive(&plugin->results, &plugin->worker, plugin->origin);
    reset(plugin);
    return plugin->results.lists;
}

static float get_parameter(void *handle, int index) {
    Plugin *plugin = handle;
    return index >= 0 && index < PARAMETER_COUNT ? plugin->setup.parameters[index] : 0;
}

static void set_parameter(void *handle, int index, float value) {
    Plugin *plugin = handle;
    if (index >= 0 && index < PARAMETER_COUNT) plugin->setup.parameters[index] = value;
}

/* The rest is the same for every instance. */
#define UNUSED __attribute__((unused))

static unsigned get_program(void *handle UNUSED) { return 0; }
static void select_program(void *handle UNUSED, unsigned index UNUSED) {}
static unsigned get_preferred_size(void *handle UNUSED) { return PREFERRED_BLOCK; }
static unsigned get_min_channels(void *handle UNUSED) { return 1; }
static unsigned get_max_channels(void *handle UNUSED) { return MAX_CHANNELS; }
static unsigned get_output_count(void *handle UNUSED) { return OUTPUT_COUNT; }
static void release_output(VampOutputDescriptor *output UNUSED) {}
static void release_features(VampFeatureList *lists UNUSED) {}

static VampOutputDescriptor *get_output(void *handle UNUSED, unsigned index) {
    return index < OUTPUT_COUNT ? &OUTPUTS[index] : NULL;
}

static const VampPluginDescriptor DESCRIPTOR = {
    PLUGIN_FIELDS,
    .vampApiVersion = 2,
    .parameterCount = PARAMETER_COUNT,
    .parameters = PARAMETERS,
    .inputDomain = vampTimeDomain,
    .instantiate = instantiate,
    .cleanup = cleanup,
    .initialise = initialise,
    .reset = reset,
    .getParameter = get_parameter,
    .setParameter = set_parameter,
    .getCurrentProgram = get_program,
    .selectProgram = select_program,
    .getPreferredStepSize = get_preferred_size,
    .getPreferredBlockSize = get_preferred_size,
    .getMinChannelCount = get_min_channels,
    .getMaxChannelCount = get_max_channels,
    .getOutputCount = get_output_count,
    .getOutputDescriptor = get_output,
    .releaseOutputDescriptor = release_output,
    .process = process,
    .getRemainingFeatures = get_remaining_features,
    .releaseFeatureSet = release_features,
};

EXPORTED const VampPluginDescriptor *vampGetPluginDescriptor(unsigned host_version UNUSED,
                                                             unsigned index) {
    return index == 0 ? &DESCRIPTOR : NULL;
}
