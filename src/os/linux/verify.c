#include "os/linux/verify.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "os/linux/driver.h"
#include "os/linux/files.h"
#include "os/linux/parallel.h"
#include "os/linux/probe.h"
#include "os/linux/process.h"

enum { MS_PER_MODULE = 100, PTX_BYTES_PER_MS = 20, LONGEST_MS = 3600 * 1000, MOST_RESTARTS = 8 };
/* A loader takes a second to start. It has a context, of 0.5 GB on an H100, and one module. */
enum { MOST_LOADERS = 16, MS_WORTH_A_LOADER = 3000, GPU_BYTES_PER_LOADER = 1 << 30 };
/* CU_JIT_SPLIT_COMPILE of CUDA 13.0's cuda.h. One module of cuSPARSELt has 71 MB of PTX. */
enum { JIT_THREADS = 34, FIRST_WITH_JIT_THREADS = 13000, PTX_BYTES_PER_THREAD = 256 * 1024 };
enum { ERROR_NO_IMAGE = 209, ROOM_POLL_US = 5000 };

/* The modules that are left, in memory that all children share. */
struct module_queue {
    size_t count;
    atomic_size_t next;
    atomic_size_t room; /* for how many loaders, once the first has found out; else 0 */
    struct module_load at[];
};

/* A child that takes modules from the queue. */
struct module_loader {
    const char *libcuda;
    char **environment;
    int cc;
    struct module_queue *queue;
    size_t jit_threads; /* the most for one module; 0 to leave it to the driver */

    bool started;
    struct module_load *loading; /* or NULL */
};

static bool open_context(void *cuda, int cc)
{
    int (*init)(unsigned) = (int (*)(unsigned))library_function(cuda, "cuInit");
    int (*count_devices)(int *) = (int (*)(int *))library_function(cuda, "cuDeviceGetCount");
    int (*get)(int *, int) = (int (*)(int *, int))library_function(cuda, "cuDeviceGet");
    int (*attribute)(int *, int, int) =
        (int (*)(int *, int, int))library_function(cuda, "cuDeviceGetAttribute");
    int (*retain)(void **, int) =
        (int (*)(void **, int))library_function(cuda, "cuDevicePrimaryCtxRetain");
    int (*enter)(void *) = (int (*)(void *))library_function(cuda, "cuCtxSetCurrent");
    int count = 0;
    if (!init || !count_devices || !get || !attribute || !retain || !enter || init(0) ||
        count_devices(&count))
        return false;
    for (int index = 0; index < count; index++) {
        int device = 0, major = 0, minor = 0;
        void *context = NULL;
        if (!get(&device, index) && !attribute(&major, ATTRIBUTE_MAJOR, device) &&
            !attribute(&minor, ATTRIBUTE_MINOR, device) && major * 10 + minor == cc)
            return !retain(&context, device) && !enter(context);
    }
    return false;
}

static size_t module_size(const struct module_load *trial)
{
    const struct fatbin *fatbin = trial->fatbin;
    const struct image *last =
        fatbin->images.len ? &fatbin->images.at[fatbin->images.len - 1] : NULL;
    return (last ? last->offset + last->stored : trial->binary->size) - fatbin->offset;
}

/* The module's bytes, terminated as PTX must be; the caller frees them. */
static char *read_module(const struct module_load *trial)
{
    const struct fatbin *fatbin = trial->fatbin;
    size_t size = module_size(trial);
    struct stat status;
    const char *why;
    int fd = file_open(trial->binary->path, &status, &why);
    /* The last entry's padding is left as zeros. */
    char *bytes = fd < 0 ? NULL : calloc(1, size + 4096);
    if (bytes && pread(fd, bytes, size, (off_t)fatbin->offset) != (ssize_t)size) {
        free(bytes);
        bytes = NULL;
    }
    if (fd >= 0)
        close(fd);
    return bytes;
}

static int load_module(void *cuda, void **module, const char *bytes, size_t threads)
{
    int (*load)(void **, const void *) =
        (int (*)(void **, const void *))library_function(cuda, "cuModuleLoadData");
    /* An option's value is the size of a pointer. */
    int (*load_with)(void **, const void *, unsigned, int *, size_t *) =
        (int (*)(void **, const void *, unsigned, int *, size_t *))library_function(
            cuda, "cuModuleLoadDataEx");
    return threads > 1 && load_with ? load_with(module, bytes, 1, &(int){JIT_THREADS}, &threads)
                                    : load(module, bytes);
}

/* Together they take at most half of the GPU's free memory, since it may be in use. */
static size_t loaders_that_fit(void *cuda)
{
    int (*memory)(size_t *, size_t *) =
        (int (*)(size_t *, size_t *))library_function(cuda, "cuMemGetInfo_v2");
    size_t unused = 0, total = 0;
    return memory && !memory(&unused, &total) ? MAX(unused / 2 / GPU_BYTES_PER_LOADER, 1) : 1;
}

static void load_modules(void *argument)
{
    struct module_loader *loader = argument;
    environ = loader->environment;
    /* The answer must not come from the JIT cache, and the cache must stay as it is. */
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    void *cuda = dlopen(loader->libcuda, RTLD_LAZY | RTLD_LOCAL);
    if (!cuda || !open_context(cuda, loader->cc))
        return;
    int (*unload)(void *) = (int (*)(void *))library_function(cuda, "cuModuleUnload");
    if (!library_function(cuda, "cuModuleLoadData") || !unload)
        return;
    loader->started = true;
    struct module_queue *queue = loader->queue;
    if (!queue->room)
        queue->room = loaders_that_fit(cuda);
    for (size_t i; (i = atomic_fetch_add(&queue->next, 1)) < queue->count;) {
        struct module_load *trial = loader->loading = &queue->at[i];
        char *bytes = read_module(trial);
        void *module = NULL;
        size_t threads = (size_t)MIN(trial->compiled / PTX_BYTES_PER_THREAD, loader->jit_threads);
        int answer = bytes ? load_module(cuda, &module, skip_bom(bytes), threads) : MODULE_NOT_RUN;
        if (!answer)
            unload(module);
        free(bytes);
        trial->answer = answer;
        loader->loading = NULL;
    }
}

/* More than the driver has been seen to take. */
static uint64_t most_ms(const struct module_load *trials, size_t count)
{
    uint64_t ms = count * MS_PER_MODULE;
    for (size_t i = 0; i < count; i++)
        EACH (image, trials[i].fatbin->images)
            if (image->kind == IMAGE_PTX)
                ms += image->size / PTX_BYTES_PER_MS;
    return ms;
}

static enum ending run_loader(struct arena *arena, struct module_loader *loader)
{
    const struct module_queue *queue = loader->queue;
    size_t next = MIN(queue->next, queue->count);
    uint64_t ms = (uint64_t)driver_deadline_ms() + most_ms(queue->at + next, queue->count - next);
    loader->started = false;
    loader->loading = NULL;
    return process_call(arena, load_modules, loader, sizeof *loader,
                        ms < LONGEST_MS ? (int)ms : LONGEST_MS)
        .ending;
}

/* Starts a child anew after each crash. False if one got no context. */
static bool empty_queue(struct arena *arena, struct module_loader loader)
{
    for (int tries = 0; loader.queue->next < loader.queue->count && tries < MOST_RESTARTS;
         tries++) {
        enum ending ending = run_loader(arena, &loader);
        if (!loader.started)
            return false;
        if (loader.loading)
            loader.loading->answer = ending == ENDED_DEADLINE ? MODULE_HUNG : MODULE_CRASHED;
        if (ending == ENDED_DEADLINE)
            break;
    }
    return true;
}

/* The first starts by itself, on the slowest module, and tells the others whether they may. */
static void help_empty_queue(void *context, size_t index, struct arena *arena)
{
    const struct module_loader *loader = context;
    struct module_queue *queue = loader->queue;
    while (index && !queue->room)
        usleep(ROOM_POLL_US);
    if (!index || index < queue->room)
        empty_queue(arena, *loader);
    if (!queue->room)
        queue->room = 1;
}

static int slower_first(const void *left, const void *right)
{
    const struct module_load *a = *(struct module_load *const *)left,
                             *b = *(struct module_load *const *)right;
    if (a->compiled != b->compiled)
        return a->compiled < b->compiled ? 1 : -1;
    return (module_size(a) < module_size(b)) - (module_size(a) > module_size(b));
}

/* Gives the modules that have no sure answer to `loaders` children at once, or to one. */
static bool load_unsettled(struct arena *arena, struct module_loader loader, size_t loaders,
                           struct module_load *trials, size_t count)
{
    LIST(struct module_load *) left = {0};
    for (size_t i = 0; i < count; i++)
        if (trials[i].answer && trials[i].answer != ERROR_NO_IMAGE)
            APPEND(arena, left, &trials[i]);
    if (loaders > 1)
        SORT(left, slower_first);
    struct module_queue *queue = loader.queue;
    queue->next = queue->count = 0;
    EACH (trial, left) {
        (*trial)->answer = MODULE_NOT_RUN;
        queue->at[queue->count++] = **trial;
    }
    bool started = true;
    if (loaders > 1)
        parallel_for(arena, loaders, (int)loaders, help_empty_queue, &loader);
    else
        started = empty_queue(arena, loader);
    for (size_t i = 0; i < left.len; i++)
        left.at[i]->answer = queue->at[i].answer;
    return started;
}

/* One context loads one module at a time, so the children are processes. A failure among several
 * may be for want of memory, or another's fault, so each is tried again by a child that is alone
 * and sets no option. */
const char *verify_modules(struct arena *arena, const struct machine *machine, int cc,
                           struct module_load *trials, size_t count, int threads)
{
    size_t size = sizeof(struct module_queue) + count * sizeof *trials;
    struct module_loader loader = {
        machine->host.libcuda.path ? machine->host.libcuda.path : "libcuda.so.1",
        child_environment(arena, machine), cc,
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (loader.queue == MAP_FAILED)
        out_of_memory();
    size_t cores = parallel_threads(threads);
    size_t loaders = (size_t)MIN(most_ms(trials, count) / MS_WORTH_A_LOADER, cores);
    if (loaders > 1) {
        struct module_loader hurried = loader;
        hurried.jit_threads = machine->driver.cuda >= FIRST_WITH_JIT_THREADS ? cores : 0;
        load_unsettled(arena, hurried, MIN(loaders, MIN(count, MOST_LOADERS)), trials, count);
    }
    bool started = load_unsettled(arena, loader, 1, trials, count);
    munmap(loader.queue, size);
    return started ? NULL : "the driver gives no context on that GPU";
}
