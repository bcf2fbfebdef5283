/* A host for the sanitizers, built on the SDK's header. It reads all that the plugin gives it, and
 * prints the first chord label of each finished run. With an argument it makes just one run. */

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <vamp/vamp.h>

enum { RATE = 48000, CHANNELS = 2, STEP = 1000, BLOCK = 1501, BLOCKS = 140 };

static const VampPluginDescriptor *plugin;
static volatile double sink;

static void read_names(const char **names, unsigned count) {
    for (unsigned index = 0; names && index < count; index++) sink += strlen(names[index]);
}

static void read_features(VampPluginHandle handle, VampFeatureList *lists) {
    for (unsigned output = 0; output < plugin->getOutputCount(handle); output++) {
        VampOutputDescriptor *declared = plugin->getOutputDescriptor(handle, output);
        read_names(declared->binNames, declared->binCount);
        const unsigned count = lists[output].featureCount;
        for (unsigned index = 0; index < count; index++) {
            const VampFeature *feature = &lists[output].features[index].v1;
            sink += strlen(feature->label) + lists[output].features[count + index].v2.durationSec;
            for (unsigned bin = 0; bin < declared->binCount; bin++) sink += feature->values[bin];
        }
        plugin->releaseOutputDescriptor(declared);
    }
    if (lists[0].featureCount) puts(lists[0].features[0].v1.label);
    plugin->releaseFeatureSet(lists);
}

static VampPluginHandle start(void) {
    VampPluginHandle handle = plugin->instantiate(plugin, RATE);
    for (int index = -1; index <= (int)plugin->parameterCount; index++)
        plugin->setParameter(handle, index, plugin->getParameter(handle, index));
    plugin->initialise(handle, CHANNELS, STEP, BLOCK);
    return handle;
}

/* Blocks of a C major chord. */
static void play(VampPluginHandle handle, int blocks) {
    static const double hertz[] = {65.41, 130.81, 196.00, 261.63, 329.63, 392.00, 523.25, 659.26};
    float samples[BLOCK];
    for (int block = 0; block < blocks; block++) {
        for (int index = 0; index < BLOCK; index++) {
            double turn = 2 * M_PI * (block * STEP + index) / RATE, sum = 0;
            for (int note = 0; note < 8; note++) sum += 0.1 * sin(hertz[note] * turn);
            samples[index] = (float)sum;
        }
        read_features(handle, plugin->process(handle, (const float *[]){samples, samples}, 0, 0));
    }
}

static void finish(VampPluginHandle handle) {
    read_features(handle, plugin->getRemainingFeatures(handle));
}

int main(int argc, char **argv) {
    (void)argv;
    plugin = vampGetPluginDescriptor(VAMP_API_VERSION, 0);
    VampPluginHandle one = start();
    play(one, BLOCKS);
    if (argc == 1) {
        VampPluginHandle other = start();
        finish(other); /* with no audio */
        play(other, BLOCKS);
        plugin->reset(other);
        play(other, BLOCKS);
        finish(other);
        finish(one);
        plugin->reset(one);
        play(one, BLOCKS);
        play(other, 1);
        plugin->cleanup(other); /* in mid-run */
        plugin->cleanup(plugin->instantiate(plugin, RATE));
    }
    finish(one);
    plugin->cleanup(one);
    return vampGetPluginDescriptor(VAMP_API_VERSION, 1) != NULL;
}
