/* A stand-in for libcuda and NVML. Each copy reads what to answer from its own path + ".conf":
 *
 *   cuda 13000              cuDriverGetVersion; 34 makes it a stub
 *   driver 580.95.05        nvmlSystemGetDriverVersion
 *   init 803, nvml 18       what cuInit and nvmlInit give
 *   gpu 90 2330 NVIDIA H100 capability, PCI id and name; one line each
 *   mig 0                   MIG mode is on, with that many instances
 *   attribute 115 1         a device attribute; the others are 0
 *   load 218                what cuModuleLoadData gives
 *   only TEXT               it fails, hangs or crashes only for PTX with that text
 *   memory 80000            the megabytes that are free on a GPU
 *   hang cuInit, crash cuInit
 *   trace FILE              appends the name of each function called
 */
#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST = 16, ATTRIBUTES = 256, STUB = 34 };

static struct gpu {
    long cc, id;
    char name[96];
} gpus[MOST];
static int gpu_count, visible[MOST], visible_count, attributes[ATTRIBUTES];
static int cuda, init_error, nvml_error, load_error, megabytes, mig = -1;
static char driver[80], hang[80], crash[80], only[80], trace[PATH_MAX];

static void take(const char *key, char *value)
{
    char *rest;
    int number = (int)strtol(value, &rest, 10);
    const struct {
        const char *key;
        int *number;
        char *text;
        size_t size;
    } settings[] = {{"cuda", &cuda},
                    {"init", &init_error},
                    {"nvml", &nvml_error},
                    {"load", &load_error},
                    {"mig", &mig},
                    {"memory", &megabytes},
                    {"only", NULL, only, sizeof only},
                    {"driver", NULL, driver, sizeof driver},
                    {"hang", NULL, hang, sizeof hang},
                    {"crash", NULL, crash, sizeof crash},
                    {"trace", NULL, trace, sizeof trace}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        if (strcmp(key, settings[i].key) == 0 && settings[i].number)
            *settings[i].number = number;
        else if (strcmp(key, settings[i].key) == 0)
            snprintf(settings[i].text, settings[i].size, "%s", value);
    }
    if (strcmp(key, "attribute") == 0 && number < ATTRIBUTES)
        attributes[number] = (int)strtol(rest, NULL, 10);
    if (strcmp(key, "gpu") == 0 && gpu_count < MOST) {
        struct gpu *gpu = &gpus[gpu_count++];
        gpu->cc = number;
        gpu->id = strtol(rest, &rest, 16);
        snprintf(gpu->name, sizeof gpu->name, "%s", rest + 1);
    }
}

__attribute__((constructor)) static void configure(void)
{
    Dl_info self;
    char real[PATH_MAX], line[PATH_MAX + 8];
    if (!dladdr(gpus, &self) || !realpath(self.dli_fname, real))
        return;
    snprintf(line, sizeof line, "%s.conf", real);
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line, *key = strsep(&rest, " ");
        if (rest)
            take(key, strsep(&rest, "\n"));
    }
    if (file)
        fclose(file);
}

static int enter(const char *function)
{
    FILE *file = *trace ? fopen(trace, "ae") : NULL;
    if (file) {
        fprintf(file, "%s\n", function);
        fclose(file);
    }
    while (strcmp(function, hang) == 0)
        pause();
    if (strcmp(function, crash) == 0)
        raise(SIGSEGV);
    return cuda == STUB && function[0] == 'c' ? STUB : 0;
}
#define ENTER enter(__func__)

int cuDriverGetVersion(int *version)
{
    *version = cuda == STUB ? 0 : cuda;
    return ENTER;
}

int cuInit(unsigned flags)
{
    if (ENTER || init_error)
        return init_error ? init_error : STUB;
    char *list = getenv("CUDA_VISIBLE_DEVICES");
    for (visible_count = 0; visible_count < gpu_count; visible_count++) {
        char *end = NULL;
        long index = list ? strtol(list, &end, 10) : visible_count;
        if ((list && end == list) || index < 0 || index >= gpu_count)
            break;
        visible[visible_count] = (int)index;
        list = list ? end + (*end == ',') : NULL;
    }
    return visible_count && mig && !flags ? 0 : 100;
}

int cuDeviceGetCount(int *count)
{
    *count = visible_count;
    return ENTER;
}

int cuDeviceGet(int *device, int index)
{
    *device = visible[index];
    return ENTER;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "%s", gpus[device].name);
    return ENTER;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    int cc = (int)gpus[device].cc;
    *value = attribute == 75   ? cc / 10
             : attribute == 76 ? cc % 10
                               : attributes[attribute % ATTRIBUTES];
    return ENTER;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &gpus[device];
    return ENTER;
}

int cuCtxSetCurrent(void *context)
{
    return context ? ENTER : 201;
}

int cuModuleLoadData(void **module, const void *image)
{
    *module = (void *)image;
    return strstr(image, only) ? ENTER + load_error : 0;
}

int cuModuleLoadDataEx(void **module, const void *image, unsigned count, const int *options,
                       void **values)
{
    enum { SPLIT_COMPILE = 34 };
    bool known = count == 1 && *options == SPLIT_COMPILE && *values && cuda >= 13000;
    return ENTER || !known ? 1 : cuModuleLoadData(module, image);
}

int cuMemGetInfo_v2(size_t *unused, size_t *total)
{
    *unused = *total = (size_t)megabytes << 20;
    return ENTER;
}

int cuModuleUnload(void *module)
{
    return module ? ENTER : 400;
}

int nvmlInit_v2(void)
{
    return ENTER + nvml_error;
}

int nvmlShutdown(void)
{
    return ENTER;
}

int nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "%s", driver);
    return ENTER;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = (unsigned)gpu_count;
    return ENTER;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct gpu **gpu)
{
    *gpu = &gpus[index];
    return ENTER;
}

int nvmlDeviceGetName(const struct gpu *gpu, char *name, unsigned size)
{
    snprintf(name, size, "%s", gpu->name);
    return ENTER;
}

int nvmlDeviceGetCudaComputeCapability(const struct gpu *gpu, int *major, int *minor)
{
    *major = (int)gpu->cc / 10;
    *minor = (int)gpu->cc % 10;
    return ENTER;
}

int nvmlDeviceGetPciInfo_v3(const struct gpu *gpu, unsigned *info)
{
    info[7] = (unsigned)gpu->id << 16 | 0x10de;
    return ENTER;
}

int nvmlDeviceGetMigMode(const struct gpu *gpu, unsigned *current, unsigned *pending)
{
    *current = *pending = gpu && mig >= 0;
    return ENTER;
}

int nvmlDeviceGetMigDeviceHandleByIndex(struct gpu *gpu, unsigned index, struct gpu **instance)
{
    *instance = gpu;
    return (int)index < mig ? ENTER : 6;
}
