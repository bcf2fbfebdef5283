/* The features of one run, in the layout that hosts read. */

#ifndef RESULTS_H
#define RESULTS_H

#include "descriptors.h"
#include "worker.h"

/* All zeros is no features. */
typedef struct {
    VampFeatureList lists[OUTPUT_COUNT];
    float *values[OUTPUT_COUNT];
    char *labels[OUTPUT_COUNT];
} Results;

/* Replaces the results with the worker's reply, moved `origin` seconds later. If the worker has
 * failed, every output gets one feature whose label says why. */
void results_receive(Results *results, Worker *worker, double origin);

void results_free(Results *results);

#endif
