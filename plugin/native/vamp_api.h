/* The binary interface of Vamp API version 2, under the SDK's names.
 * A test compares every size and offset with the SDK's own header. */

#ifndef VAMP_API_H
#define VAMP_API_H

typedef enum { vampOneSamplePerStep, vampFixedSampleRate, vampVariableSampleRate } VampSampleType;
typedef enum { vampTimeDomain, vampFrequencyDomain } VampInputDomain;

typedef struct {
    const char *identifier, *name, *description, *unit;
    float minValue, maxValue, defaultValue;
    int isQuantized;
    float quantizeStep;
    const char **valueNames; /* NULL, or ended by NULL */
} VampParameterDescriptor;

typedef struct {
    const char *identifier, *name, *description, *unit;
    int hasFixedBinCount;
    unsigned binCount;
    const char **binNames;
    int hasKnownExtents;
    float minValue, maxValue;
    int isQuantized;
    float quantizeStep;
    VampSampleType sampleType;
    float sampleRate;
    int hasDuration;
} VampOutputDescriptor;

typedef struct {
    int hasTimestamp, sec, nsec;
    unsigned valueCount;
    float *values;
    char *label;
} VampFeature;

typedef struct {
    int hasDuration, durationSec, durationNsec;
} VampFeatureV2;

typedef union {
    VampFeature v1;
    VampFeatureV2 v2;
} VampFeatureUnion;

typedef struct {
    unsigned featureCount;
    VampFeatureUnion *features; /* featureCount of v1, and then as many of v2 */
} VampFeatureList;

typedef struct VampPluginDescriptor VampPluginDescriptor;

struct VampPluginDescriptor {
    unsigned vampApiVersion;
    const char *identifier, *name, *description, *maker;
    int pluginVersion;
    const char *copyright;
    unsigned parameterCount;
    const VampParameterDescriptor **parameters;
    unsigned programCount;
    const char **programs;
    VampInputDomain inputDomain;
    void *(*instantiate)(const VampPluginDescriptor *, float rate);
    void (*cleanup)(void *);
    int (*initialise)(void *, unsigned channels, unsigned step, unsigned block);
    void (*reset)(void *);
    float (*getParameter)(void *, int index);
    void (*setParameter)(void *, int index, float value);
    unsigned (*getCurrentProgram)(void *);
    void (*selectProgram)(void *, unsigned index);
    unsigned (*getPreferredStepSize)(void *);
    unsigned (*getPreferredBlockSize)(void *);
    unsigned (*getMinChannelCount)(void *);
    unsigned (*getMaxChannelCount)(void *);
    unsigned (*getOutputCount)(void *);
    VampOutputDescriptor *(*getOutputDescriptor)(void *, unsigned index);
    void (*releaseOutputDescriptor)(VampOutputDescriptor *);
    VampFeatureList *(*process)(void *, const float *const *channels, int sec, int nsec);
    VampFeatureList *(*getRemainingFeatures)(void *);
    void (*releaseFeatureSet)(VampFeatureList *);
};

#endif
