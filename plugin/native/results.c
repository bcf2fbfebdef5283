#include "results.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Twelve hours have half a million frames; a count far beyond that is a garbled reply. */
#define MAX_FEATURES 4000000
#define MAX_LABEL_BYTES (64 * MAX_FEATURES)
#define MAX_SECONDS 2e9 /* fits an int */

#define GARBLED "Python's answer made no sense; run 'chordpath vamp install'"

typedef struct {
    double start, duration;
} Span;

static bool split_seconds(double seconds, int *sec, int *nsec) {
    if (!(seconds > -MAX_SECONDS && seconds < MAX_SECONDS)) return false;
    int64_t nanoseconds = (int64_t)(seconds * 1e9 + (seconds < 0 ? -0.5 : 0.5));
    *sec = (int)(nanoseconds / 1000000000);
    *nsec = (int)(nanoseconds % 1000000000);
    return true;
}

/* Zeroed room for one output's features. The labels are followed by a spare terminator. */
static bool allocate(Results *results, unsigned output, size_t count, size_t label_bytes) {
    VampFeatureList *list = &results->lists[output];
    list->features = calloc(2 * count + 1, sizeof(VampFeatureUnion));
    results->values[output] = calloc(count * OUTPUTS[output].binCount + 1, sizeof(float));
    results->labels[output] = calloc(label_bytes + 1, 1);
    if (!list->features || !results->values[output] || !results->labels[output]) return false;
    list->featureCount = (unsigned)count;
    return true;
}

/* Gives each feature its time, its row of the values and the next of the labels. */
static bool arrange(Results *results, unsigned output, const Span *spans, size_t label_bytes,
                    double origin) {
    const VampFeatureList *list = &results->lists[output];
    char *label = results->labels[output], *labels_end = label + label_bytes;
    for (size_t index = 0; index < list->featureCount; index++) {
        VampFeature *feature = &list->features[index].v1;
        VampFeatureV2 *extent = &list->features[list->featureCount + index].v2;
        if (label >= labels_end ||
            !split_seconds(origin + spans[index].start, &feature->sec, &feature->nsec) ||
            !split_seconds(spans[index].duration, &extent->durationSec, &extent->durationNsec))
            return false;
        feature->hasTimestamp = true;
        feature->valueCount = OUTPUTS[output].binCount;
        feature->values = results->values[output] + index * feature->valueCount;
        feature->label = label;
        extent->hasDuration = OUTPUTS[output].hasDuration;
        label += strlen(label) + 1;
    }
    return true;
}

static bool receive_output(Results *results, unsigned output, Worker *worker, double origin) {
    struct {
        uint32_t count, label_bytes;
    } sizes;
    if (!worker_receive(worker, &sizes, sizeof sizes)) return false;
    if (sizes.count > MAX_FEATURES || sizes.label_bytes > MAX_LABEL_BYTES)
        return worker_fail(worker, GARBLED);
    const size_t count = sizes.count, row_bytes = OUTPUTS[output].binCount * sizeof(float);
    Span *spans = calloc(count + 1, sizeof *spans);
    if (!spans || !allocate(results, output, count, sizes.label_bytes))
        worker_fail(worker, "out of memory");
    bool complete = worker_receive(worker, spans, count * sizeof *spans) &&
                    worker_receive(worker, results->values[output], count * row_bytes) &&
                    worker_receive(worker, results->labels[output], sizes.label_bytes) &&
                    arrange(results, output, spans, sizes.label_bytes, origin);
    free(spans);
    return complete || worker_fail(worker, GARBLED);
}

void results_receive(Results *results, Worker *worker, double origin) {
    results_free(results);
    bool fine = worker_succeeded(worker);
    for (unsigned output = 0; fine && output < OUTPUT_COUNT; output++)
        fine = receive_output(results, output, worker, origin);
    if (fine) return;

    fprintf(stderr, "%s\n", worker->error); /* hosts show no labels on a grid */
    const Span whole = {0, worker->seconds_sent};
    const size_t label_bytes = strlen(worker->error) + 1;
    results_free(results);
    for (unsigned output = 0; output < OUTPUT_COUNT; output++) {
        if (!allocate(results, output, 1, label_bytes)) continue;
        memcpy(results->labels[output], worker->error, label_bytes);
        arrange(results, output, &whole, label_bytes, origin);
    }
}

void results_free(Results *results) {
    for (unsigned output = 0; output < OUTPUT_COUNT; output++) {
        free(results->lists[output].features);
        free(results->values[output]);
        free(results->labels[output]);
    }
    memset(results, 0, sizeof *results);
}
