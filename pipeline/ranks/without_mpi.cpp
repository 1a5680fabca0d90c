// Takes the place of mpi_team.cpp where Open MPI was not found.
#include "pipeline/ranks/team.h"

namespace nephos {

std::unique_ptr<Team> Team::join() {
  if (const Launch launch = Launch::from_environment(); launch.copies > 1)
    launch.refuse("This Nephos was built without MPI. Install Open MPI's headers and build it again");
  return std::make_unique<Team>();
}

}  // namespace nephos
