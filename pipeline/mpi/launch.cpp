#include "pipeline/mpi/launch.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "core/text.h"

namespace nephos {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

std::optional<int> number_in(const char* name) {
  const char* value = std::getenv(name);
  return value ? parse_number<int>(value) : std::nullopt;
}

}  // namespace

Launch Launch::from_environment() {
  if (number_in("NEPHOS_MPI") == 0) return {};
  if (const auto copies = number_in("OMPI_COMM_WORLD_SIZE"))
    return {number_in("OMPI_COMM_WORLD_RANK").value_or(0), *copies, true,
            number_in("OMPI_COMM_WORLD_LOCAL_SIZE") == copies};
  if (const auto copies = number_in("PMI_SIZE"))  // MPICH, Intel MPI, MVAPICH
    return {number_in("PMI_RANK").value_or(0), *copies, false};
  // In the shell of `srun --pty`, a command runs once however many tasks the step has.
  if (const auto copies = number_in("SLURM_STEP_NUM_TASKS"); copies && !is_set("SLURM_PTY_PORT"))
    return {number_in("SLURM_PROCID").value_or(0), *copies, is_set("PMIX_RANK")};
  return {};
}

void undo_default_binding(const Launch& launch) {
  constexpr std::array kPlacements{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                                   "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_mapping_policy",
                                   "OMPI_MCA_orte_rankfile"};
  if (!launch.by_open_mpi || launch.copies > 2 || !is_set("OMPI_MCA_orte_bound_at_launch") ||
      std::ranges::any_of(kPlacements, is_set))
    return;
  if (cpu_set_t cores; sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
    sched_setaffinity(0, sizeof cores, &cores);
}

int share_of_cores(std::span<const cpu_set_t> allowed, size_t rank) {
  std::vector<int> shares(allowed.size());
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    int* poorest = nullptr;
    for (size_t i = 0; i < allowed.size(); ++i) {
      if (CPU_ISSET(core, &allowed[i]) && (!poorest || shares[i] < *poorest)) poorest = &shares[i];
    }
    if (poorest) ++*poorest;
  }
  return std::max(shares[rank], 1);
}

std::vector<int> share_of_gpus(int devices, Place place) {
  std::vector<int> share{place.rank % devices};
  for (int device = place.rank + place.size; device < devices; device += place.size) share.push_back(device);
  return share;
}

}  // namespace nephos
