#include "pipeline/ranks/launch.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <string>

namespace nephos::test {
namespace {

// Each rank may use the cores from `first` up to `end`.
std::vector<int> threads(const std::vector<std::pair<int, int>>& ranges) {
  std::vector<cpu_set_t> allowed(ranges.size());
  for (size_t rank = 0; rank < ranges.size(); ++rank) {
    for (int core = ranges[rank].first; core < ranges[rank].second; ++core) CPU_SET(core, &allowed[rank]);
  }
  std::vector<int> shares(ranges.size());
  for (size_t rank = 0; rank < ranges.size(); ++rank) shares[rank] = share_of_cores(allowed, rank);
  return shares;
}

// What the function returns in a process of its own.
int in_child(const std::function<int()>& function) {
  const pid_t child = fork();
  if (child == 0) _exit(function());
  int status = 0;
  waitpid(child, &status, 0);
  return WEXITSTATUS(status);
}

int copies() { return Launch::from_environment().copies; }

// Makes this process a task of a step, as slurmstepd does.
void become_task(int rank, int tasks, bool with_pty) {
  setenv("SLURM_PROCID", std::to_string(rank).c_str(), 1);
  setenv("SLURM_STEP_NUM_TASKS", std::to_string(tasks).c_str(), 1);
  setenv("SLURM_TASK_PID", std::to_string(getpid()).c_str(), 1);
  if (with_pty) setenv("SLURM_PTY_PORT", "40405", 1);
  if (with_pty && rank == 0) setsid();
}

int in_interactive_shell(const std::function<int()>& command) {
  return in_child([&] { return become_task(0, 4, true), in_child(command); });
}

TEST(Launch, ACommandInAnInteractiveShellRunsOnceEvenIfDetached) {
  EXPECT_EQ(in_interactive_shell(copies), 1);
  EXPECT_EQ(in_interactive_shell([] { return setsid(), copies(); }), 1);
}

TEST(Launch, AStepStartedInAnInteractiveShellHasItsRanks) {
  for (const int rank : {0, 1}) {
    EXPECT_EQ(in_interactive_shell([&] { return become_task(rank, 3, false), copies(); }), 3);
    EXPECT_EQ(in_interactive_shell([&] { return become_task(rank, 3, false), in_child(copies); }), 3);
  }
}

TEST(Launch, AnApplicationThatIsGivenThePtyItselfIsARank) {
  EXPECT_EQ(in_child([] { return become_task(0, 4, true), copies(); }), 4);
}

int allowed_cpus() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::min(CPU_COUNT(&allowed), 255);
}

// Of a rank that was bound to one, and has these variables.
int cpus_afterwards(int ranks, const std::vector<const char*>& variables) {
  return in_child([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    for (const char* name : variables) setenv(name, "1", 1);
    undo_default_binding({.copies = ranks, .by_open_mpi = true});
    return allowed_cpus();
  });
}

TEST(Launch, OnlyADefaultBindingIsUndone) {
  EXPECT_EQ(cpus_afterwards(2, {"OMPI_MCA_orte_bound_at_launch"}), allowed_cpus());
  EXPECT_EQ(cpus_afterwards(8, {"PRTE_LAUNCHED"}), allowed_cpus());
  EXPECT_EQ(cpus_afterwards(2, {"OMPI_MCA_orte_bound_at_launch", "OMPI_MCA_hwloc_base_binding_policy"}), 1);
  EXPECT_EQ(cpus_afterwards(2, {"PRTE_LAUNCHED", "PRTE_MCA_rmaps_default_mapping_policy"}), 1);
  EXPECT_EQ(cpus_afterwards(2, {}), 1);  // as by srun
}

TEST(Launch, PlacementsAreFoundAmongTheWordsOfMpirun) {
  for (const char* word : {"--bind-to", "-map-by", "--cpu-set=1", "hwloc_default_binding_policy"})
    EXPECT_TRUE(asks_for_placement(word)) << word;
  for (const char* word : {"-n", "--report-bindings", "--display-map", "map-by.tif", "NOTE=--bind-to"})
    EXPECT_FALSE(asks_for_placement(word)) << word;
}

TEST(Launch, RanksUseEveryCoreOnce) {
  EXPECT_EQ(threads({{0, 16}, {0, 16}, {0, 16}}), (std::vector{6, 5, 5}));
  EXPECT_EQ(threads({{0, 8}, {8, 16}, {0, 8}}), (std::vector{4, 8, 4}));
  EXPECT_EQ(threads({{0, 2}, {0, 2}, {0, 2}}), (std::vector{1, 1, 1}));
}

TEST(Launch, RanksSpreadOverTheGpus) {
  EXPECT_EQ(share_of_gpus(3, {0, 1}), (std::vector{0, 1, 2}));
  EXPECT_EQ(share_of_gpus(4, {1, 2}), (std::vector{1, 3}));
  EXPECT_EQ(share_of_gpus(2, {2, 4}), (std::vector{0}));
  EXPECT_EQ(share_of_gpus(2, {3, 4}), (std::vector{1}));
}

}  // namespace
}  // namespace nephos::test
