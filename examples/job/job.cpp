#include "job/job.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "common/input_error.hpp"

#ifdef SINEW_PROGRAMS_USE_MPI
#include "sinew/mpi.hpp"
#endif

namespace app {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

int run_job(int argc, const char* const* argv, const program_info& info,
            const std::function<void(command, const sinew::communicator&)>& define) {
  const sinew::communicator alone;
  // Launchers set one of these. Starting MPI without one would only cost time.
  const std::string_view rank = variable(variable("PMIX_RANK").empty() ? "PMI_RANK" : "PMIX_RANK");
  if (rank.empty() || variable("OMPI_COMM_WORLD_SIZE") == "1")
    return run_program(argc, argv, info, [&](command program) { define(program, alone); });

#ifdef SINEW_PROGRAMS_USE_MPI
  sinew::mpi::session job;
  const sinew::communicator ranks = job.world();
  const auto define_rank = [&](command program) {
    if (ranks.rank() > 0 && std::freopen("/dev/null", "w", stdout) == nullptr)
      throw std::runtime_error("cannot open /dev/null.");
    define(program, ranks);
  };
  return run_program(argc, argv, info, define_rank, [&] { return job.fail(); });
#else
  const auto refuse = [](command /*program*/) {
    throw input_error(
        "this build has no MPI, so it runs without mpirun. Install libopenmpi-dev, and configure "
        "with -DSINEW_USE_MPI=ON.");
  };
  return run_program(argc, argv, info, refuse, [&] { return rank == "0"; });
#endif
}

summary start_job(const common_options& options, const sinew::communicator& ranks) {
  summary results;
  if (ranks.rank() > 0) results.mute();
  options.open_device(results);
  results.set("ranks", std::int64_t{ranks.size()});
  if (!ranks.alone()) results.say("Ranks", std::to_string(ranks.size()));
  return results;
}

}  // namespace app
