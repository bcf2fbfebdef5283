/* A host for Linux and Windows, built on the SDK's header: host LIBRARY SAMPLES. It loads the
 * library, plays it a file of mono float32 samples at 44.1 kHz, and prints the chords. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vamp/vamp.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN(path) LoadLibraryA(path)
#define FIND(library, name) GetProcAddress(library, name)
#else
#include <dlfcn.h>
#define OPEN(path) dlopen(path, RTLD_NOW)
#define FIND(library, name) dlsym(library, name)
#endif

enum { RATE = 44100, BLOCK = 4096 };

int main(int argc, char **argv) {
    void *library = argc == 3 ? OPEN(argv[1]) : NULL;
    FILE *file = library ? fopen(argv[2], "rb") : NULL;
    if (!file) return EXIT_FAILURE;
    const VampPluginDescriptor *plugin =
        ((VampGetPluginDescriptorFunction)FIND(library, "vampGetPluginDescriptor"))(2, 0);
    VampPluginHandle handle = plugin->instantiate(plugin, RATE);
    if (!plugin->initialise(handle, 1, BLOCK, BLOCK)) return EXIT_FAILURE;

    float block[BLOCK];
    for (long long at = 0; memset(block, 0, sizeof block), fread(block, 4, BLOCK, file); at += BLOCK) {
        const int nanoseconds = (int)(at % RATE * 1000000000 / RATE);
        plugin->releaseFeatureSet(
            plugin->process(handle, (const float *[]){block}, (int)(at / RATE), nanoseconds));
    }
    VampFeatureList *lists = plugin->getRemainingFeatures(handle);
    for (unsigned index = 0; index < lists->featureCount; index++) {
        const VampFeature *chord = &lists->features[index].v1;
        printf("%.3f %s\n", chord->sec + chord->nsec / 1e9, chord->label);
    }
    plugin->releaseFeatureSet(lists);
    plugin->cleanup(handle);
    return EXIT_SUCCESS;
}
