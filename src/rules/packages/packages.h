/* The rules for a Python environment as a whole. docs/doctor.md lists them. */
#ifndef CUVET_RULES_PACKAGES_PACKAGES_H
#define CUVET_RULES_PACKAGES_PACKAGES_H

#include "rules/judging.h"

/* Files that are gone, cut short or overwritten. */
rule judge_package_files;
/* Builds with no CUDA at all, on a machine with a GPU. */
rule judge_cpu_builds;
/* Extensions built for another CUDA than their torch, or with no build for its CUDA. */
rule judge_extensions;
/* Extensions that need symbols which their torch lacks. */
rule judge_torch_symbols;
/* Requirements among the GPU packages. */
rule judge_package_requirements;
/* Packages for different CUDA majors. */
rule judge_majors;
/* NVRTC, nvJitLink and ptxas, against the GPUs and the driver. */
rule judge_run_time_compilers;

/* The environment's packages that bear on the GPU. */
package_list gpu_packages(const struct judging *judging);
bool package_requires(const struct judging *judging, const struct package *package,
                      const struct package *other);
/* Whether it requires just the release that `other` is. */
bool package_pins(const struct judging *judging, const struct package *package,
                  const struct package *other);

#endif
