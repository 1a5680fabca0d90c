#include "pipeline/ranks/launch.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "core/text.h"

namespace nephos {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

std::optional<int> number_in(const char* name) {
  const char* value = std::getenv(name);
  return value ? parse_number<int>(value) : std::nullopt;
}

// In the shell of `srun --pty`, a command runs once however many tasks the step has. Steps started from that
// shell inherit SLURM_PTY_PORT, and no variable tells them apart. But the shell alone leads a session of its
// own: slurmstepd calls login_tty() for task 0 of a step with --pty, and for no other.
bool is_in_interactive_shell() {
  if (!is_set("SLURM_PTY_PORT") || number_in("SLURM_PROCID").value_or(0) != 0) return false;
  const pid_t task = number_in("SLURM_TASK_PID").value_or(-1), session = getsid(task);
  if (session < 0) return isatty(STDIN_FILENO);  // A container may hide the task.
  return session == task && task != getpid();
}

// Its hardware threads count as one.
bool has_one_core() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    std::string siblings = text(cpu);
    std::ifstream(text("/sys/devices/system/cpu/cpu", cpu, "/topology/thread_siblings_list")) >> siblings;
    cores.insert(siblings);
  }
  return cores.size() == 1;
}

bool is_bound_by_default(const Launch& launch) {
  for (char** variable = environ; *variable; ++variable) {
    if (asks_for_placement(*variable)) return false;
  }
  if (!is_set("PRTE_LAUNCHED")) return launch.copies <= 2 && is_set("OMPI_MCA_orte_bound_at_launch");
  // Open MPI 5 binds any number of ranks, and does not pass its options on as variables.
  std::ifstream command(text("/proc/", getppid(), "/cmdline"));
  for (std::string word; std::getline(command, word, '\0');) {
    if (asks_for_placement(word)) return false;
  }
  return has_one_core();
}

}  // namespace

Launch Launch::from_environment() {
  if (number_in("NEPHOS_MPI") == 0) return {};
  if (const auto copies = number_in("OMPI_COMM_WORLD_SIZE"))
    return {number_in("OMPI_COMM_WORLD_RANK").value_or(0), *copies, true,
            number_in("OMPI_COMM_WORLD_LOCAL_SIZE") == copies};
  if (const auto copies = number_in("PMI_SIZE"))  // MPICH, Intel MPI, MVAPICH
    return {number_in("PMI_RANK").value_or(0), *copies, false};
  if (const auto copies = number_in("SLURM_STEP_NUM_TASKS"); copies && !is_in_interactive_shell())
    return {number_in("SLURM_PROCID").value_or(0), *copies, is_set("PMIX_RANK")};
  return {};
}

void Launch::refuse(std::string_view remedy) const {
  if (rank == 0) {
    std::cerr << "ERROR: " << copies << " copies were started that cannot work together. " << remedy
              << "; or set NEPHOS_MPI=0 if each has a command of its own.\n";
  } else {
    std::this_thread::sleep_for(std::chrono::seconds(1));  // the launcher ends all copies when one fails
  }
  std::_Exit(1);
}

bool asks_for_placement(std::string_view word) {
  constexpr std::array kOptions{"-bind-to",       "-bindto",        "-bind-to-core", "-map-by",
                                "-mapby",         "-bycore",        "-cpu-set",      "-cpu-list",
                                "-cpus-per-proc", "-cpus-per-rank", "-rankfile"};
  constexpr std::array kParameters{"_binding_policy", "_mapping_policy", "_cpu_list", "_cpu_set",
                                   "_rankfile",       "bindto",          "mapby"};
  const std::string_view name = word.substr(0, word.find('='));
  const auto ends_it = [&](const char* ending) { return name.ends_with(ending); };
  return name.starts_with('-') ? std::ranges::any_of(kOptions, ends_it)
                               : std::ranges::any_of(kParameters, ends_it);
}

void undo_default_binding(const Launch& launch) {
  if (!launch.by_open_mpi || !is_bound_by_default(launch)) return;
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
