#include "os/linux/probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "facts/jetson.h"
#include "facts/target.h"
#include "os/linux/driver.h"
#include "os/linux/files.h"
#include "os/linux/loader.h"
#include "os/linux/process.h"
#include "os/linux/read_file.h"
#include "os/linux/system.h"

enum { ERROR_STUB = 34, DEADLINE_MS = 15 * 1000 };

struct probe {
    struct machine *machine;
    struct host *host;
    struct arena *arena;
    const struct facts *facts;
    struct loader *loader;
    struct driver_query *query;
    const char *libcuda; /* the one that a process has loaded, or NULL */
};

const char *sysroot(void)
{
    const char *root = getenv("CUVET_SYSROOT");
    return root ? root : "";
}

int driver_deadline_ms(void)
{
    int asked = version_parse(getenv("CUVET_DRIVER_TIMEOUT_MS")).field[0];
    return asked ? asked : DEADLINE_MS;
}

static bool probe_reads_variable(struct arena *arena, const char *entry)
{
    const char *name = arena_strndup(arena, entry, strcspn(entry, "="));
    return variable_matters(name) || has_word("LD_LIBRARY_PATH LD_PRELOAD LD_BIND_NOW", name);
}

static void read_environment(struct machine *machine, struct arena *arena, strings entries)
{
    for (char **entry = entries.len ? NULL : environ; entry && *entry; entry++)
        APPEND(arena, entries, *entry);
    EACH (entry, entries)
        if (probe_reads_variable(arena, *entry))
            machine_add_variable(machine, arena, *entry);
}

char **child_environment(struct arena *arena, const struct machine *machine)
{
    LIST(char *) entries = {0};
    for (char **entry = environ; entry && *entry; entry++)
        if (!probe_reads_variable(arena, *entry))
            APPEND(arena, entries, *entry);
    EACH (variable, machine->env)
        APPEND(arena, entries, arena_printf(arena, "%s=%s", variable->name, variable->value));
    APPEND(arena, entries, NULL);
    return entries.at;
}

/* The installer names each library after its driver: libcuda.so.1 -> libcuda.so.580.95.05. */
static struct version version_in_name(struct arena *arena, const char *path)
{
    const char *real = path_real(arena, path);
    const char *suffix = real ? strstr(path_name(real), ".so.") : NULL;
    struct version version = version_parse(suffix ? suffix + strlen(".so.") : NULL);
    return version.field[0] >= 100 ? version : (struct version){0};
}

static bool is_stub_path(struct arena *arena, const char *path)
{
    const char *real = path_real(arena, path);
    return real && strstr(real, "/stubs/");
}

static bool fits_module(const struct probe *probe, const char *path)
{
    if (probe->host->wsl == YES)
        return strstr(path, "/usr/lib/wsl/");
    struct version version = version_in_name(probe->arena, path);
    if (!probe->host->module_version.count || probe->host->jetson.count)
        return !is_stub_path(probe->arena, path);
    return version_compare(version, probe->host->module_version) == 0;
}

/* Gives whether a usable file was found. */
static bool locate(const struct probe *probe, const char *name, struct driver_library *library)
{
    struct lookup lookup = loader_find(probe->loader, name);
    const char *loaded = library == &probe->host->libcuda
                             ? path_real(probe->arena, probe->libcuda ? probe->libcuda : "")
                             : NULL;
    if (loaded && !(lookup.found && same(loaded, path_real(probe->arena, lookup.found->path)))) {
        library->path = probe->libcuda;
        library->found_by = "the program's own search path";
    } else if (lookup.found) {
        library->path = lookup.found->path;
        library->found_by = route_name(lookup.route);
    } else {
        return false;
    }
    library->version = version_in_name(probe->arena, library->path);
    const char *real = path_real(probe->arena, library->path);
    EACH (place, lookup.places)
        if (!library->shadowed && place->binary && !place->binary->error &&
            !same(path_real(probe->arena, place->path), real) && fits_module(probe, place->path))
            library->shadowed = place->path;
    return loaded || !lookup.found->error;
}

static void locate_libraries(const struct probe *probe)
{
    struct host *host = probe->host;
    struct driver_query *query = probe->query;
    locate(probe, "libcuda.so.1", &host->libcuda);
    locate(probe, "libnvidia-ml.so.1", &host->nvml);
    bool jit = locate(probe, "libnvidia-ptxjitcompiler.so.1", &host->jit);
    /* WSL and Jetson keep the compiler where only libcuda knows to look. */
    if (jit || host->jit.path ||
        (host->libcuda.version.count && host->wsl != YES && !host->jetson.count))
        host->jit_present = tri_of(jit);
    /* By name where possible, so that the real ld.so has the last word. */
    bool recorded = *probe->loader->root || probe->libcuda;
    const char *libcuda = recorded ? host->libcuda.path : "libcuda.so.1";
    const char *nvml = recorded ? host->nvml.path : "libnvidia-ml.so.1";
    snprintf(query->libcuda.path, PATH_MAX, "%s", libcuda ? libcuda : "");
    snprintf(query->nvml.path, PATH_MAX, "%s", nvml ? nvml : "");
}

static void list_attributes(const struct probe *probe)
{
    struct driver_query *query = probe->query;
    EACH_ROW (row, probe->facts, "features") {
        const char *proof = row_text(row, "proof");
        const char *attribute = proof ? strstr(proof, "attr ") : NULL;
        if (attribute && query->attribute_count < MOST_ATTRIBUTES)
            query->attribute_ids[query->attribute_count++] =
                version_scan(attribute + strlen("attr ")).field[0];
    }
}

static bool looks_healthy(const struct machine *machine)
{
    const struct host *host = &machine->host;
    return host->module_version.count &&
           version_compare(host->libcuda.version, host->module_version) == 0 &&
           !host->node_missing && !host->node_denied && host->nvswitch != YES &&
           !machine_env(machine, "CUDA_VISIBLE_DEVICES");
}

static void ask_in_child(void *query)
{
    environ = ((struct driver_query *)query)->environment;
    driver_ask(query);
}

static void hold_query(const struct probe *probe, enum probe_depth depth)
{
    struct driver_query *query = probe->query;
    if (depth != PROBE_QUICK)
        list_attributes(probe);
    if (depth == PROBE_IN_PROCESS) {
        driver_ask(query);
        return;
    }
    query->init =
        depth == PROBE_QUICK && looks_healthy(probe->machine) ? INIT_IF_NVML_FAILS : INIT_ALWAYS;
    query->environment = child_environment(probe->arena, probe->machine);
    struct child child =
        process_call(probe->arena, ask_in_child, query, sizeof *query, driver_deadline_ms());
    const char *step = arena_strndup(probe->arena, query->step, sizeof query->step);
    if (*step)
        *(child.ending == ENDED_DEADLINE ? &probe->host->hung_in : &probe->host->crashed_in) = step;
}

static void take_libraries(const struct probe *probe)
{
    struct host *host = probe->host;
    const struct driver_query *query = probe->query;
    const char *path = host->libcuda.path;
    if (path && *query->libcuda.error)
        host->libcuda.error = arena_strdup(probe->arena, query->libcuda.error);
    if (host->nvml.path && *query->nvml.error)
        host->nvml.error = arena_strdup(probe->arena, query->nvml.error);
    host->nvml_error = query->nvml_error;
    host->initialised = query->initialised;
    host->init_error = query->init_error;
    if (!path && !query->libcuda.loaded)
        host->libcuda_kind = LIBCUDA_ABSENT;
    else if (query->version_error == ERROR_STUB || host->init_error == ERROR_STUB ||
             (path && host->initialised != YES && is_stub_path(probe->arena, path)))
        host->libcuda_kind = LIBCUDA_STUB;
    else
        host->libcuda_kind = path && strstr(path + strlen(probe->loader->root), "compat")
                                 ? LIBCUDA_COMPAT
                                 : LIBCUDA_DRIVER;
}

/* NULL for one that lacks `first`, which every driver has: it is a shim, and not the whole. */
static const struct map *read_exports(const struct probe *probe,
                                      const struct driver_library *library, const char *first)
{
    const struct map *exports = library->path && !is_stub_path(probe->arena, library->path)
                                    ? exports_of(probe->arena, library->path)
                                    : NULL;
    return exports && map_get(exports, first) ? exports : NULL;
}

static void take_driver(const struct probe *probe)
{
    const struct host *host = probe->host;
    struct driver *driver = &probe->machine->driver;
    struct version version = version_scan(probe->query->nvml_driver);
    if (!version.count)
        version = host->module_version.count ? host->module_version : host->libcuda.version;
    /* Jetson's numbers are not those of the desktop branches. */
    if (version.count && !host->jetson.count)
        *driver = driver_of_version(probe->facts, version);
    driver->windows = host->wsl == YES;
    driver->libcuda_exports = read_exports(probe, &host->libcuda, "cuLaunchKernel");
    driver->nvml_exports = read_exports(probe, &host->nvml, "nvmlDeviceGetMemoryInfo");
    if (!probe->query->version_error && probe->query->version > 0) {
        driver->cuda = probe->query->version;
        driver->estimated = false;
    } else if (host->jetson.count) {
        driver->cuda = driver_of_l4t(probe->facts, host->jetson).cuda;
        driver->estimated = driver->cuda;
    }
}

static struct gpu gpu_of(const struct probe *probe, const struct device *device)
{
    const char *name = arena_strndup(probe->arena, device->name, sizeof device->name);
    struct gpu gpu = {.pci_id = device->pci_id,
                      .listed = true,
                      .mig = device->mig,
                      .mig_instances = device->mig_instances};
    if (product_find(probe->facts, probe->arena, name, &gpu.product))
        gpu.product = product_of_pci(probe->facts, device->pci_id);
    if (*name)
        gpu.product.name = starts_with(name, "NVIDIA ") ? name + strlen("NVIDIA ") : name;
    if (device->cc >= 10 && device->cc < CC_LIMIT) {
        gpu.product.cc = device->cc;
        gpu.product.unconfirmed = false;
    }
    for (int i = 0; i < device->attribute_count && i < MOST_ATTRIBUTES; i++)
        APPEND(probe->arena, gpu.attributes, device->attributes[i]);
    return gpu;
}

/* The GPUs that libcuda shows come first, in its order. NVML also has those hidden from it. */
static void take_listed_gpus(const struct probe *probe)
{
    struct machine *machine = probe->machine;
    const struct devices *cuda = &probe->query->cuda_devices, *nvml = &probe->query->nvml_devices;
    bool matched[MOST_DEVICES] = {0};
    for (int i = 0; i < cuda->count; i++)
        APPEND(probe->arena, machine->gpus, gpu_of(probe, &cuda->at[i]));
    for (int n = 0; n < nvml->count; n++) {
        struct gpu gpu = gpu_of(probe, &nvml->at[n]);
        int c = 0;
        while (c < cuda->count &&
               (matched[c] || (gpu.product.cc && cuda->at[c].cc != gpu.product.cc)))
            c++;
        gpu.hidden = c == cuda->count && probe->host->initialised == YES;
        if (c == cuda->count) {
            APPEND(probe->arena, machine->gpus, gpu);
            continue;
        }
        matched[c] = true;
        machine->gpus.at[c].pci_id = gpu.pci_id;
        machine->gpus.at[c].mig = gpu.mig;
        machine->gpus.at[c].mig_instances = gpu.mig_instances;
    }
}

/* What the bus has beyond the driver's list is kept, as a GPU that programs do not see. */
static void take_gpus(const struct probe *probe)
{
    struct machine *machine = probe->machine;
    __typeof__(machine->gpus) on_bus = machine->gpus;
    memset(&machine->gpus, 0, sizeof machine->gpus);
    take_listed_gpus(probe);
    size_t listed = machine->gpus.len;
    EACH (gpu, on_bus) {
        bool known = false;
        for (size_t i = 0; i < listed; i++) {
            const struct gpu *other = &machine->gpus.at[i];
            known |= other->pci_id ? other->pci_id == gpu->pci_id
                                   : other->product.cc == gpu->product.cc || !gpu->product.cc;
        }
        gpu->hidden = listed;
        if (!known)
            APPEND(probe->arena, machine->gpus, *gpu);
    }
    machine_apply_visibility(machine);
}

void machine_probe(struct machine *machine, struct arena *arena, const struct facts *facts,
                   enum probe_depth depth)
{
    machine_probe_with(machine, arena, facts, depth, &(struct loaded){0});
}

void machine_probe_with(struct machine *machine, struct arena *arena, const struct facts *facts,
                        enum probe_depth depth, const struct loaded *process)
{
    machine->origin = ORIGIN_PROBED;
    read_environment(machine, arena, process->environment);
    system_read(machine, arena, facts, sysroot());
    struct probe probe = {machine,
                          &machine->host,
                          arena,
                          facts,
                          loader_new(arena, facts, sysroot(), machine),
                          NEW(arena, struct driver_query),
                          loaded_libcuda(process)};
    locate_libraries(&probe);
    machine->host.unasked = depth == PROBE_FILES;
    if (depth != PROBE_FILES)
        hold_query(&probe, depth);
    take_libraries(&probe);
    take_driver(&probe);
    take_gpus(&probe);
}
