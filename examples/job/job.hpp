// Programs that may be several processes under mpirun.
#pragma once

#include <functional>

#include "common/command.hpp"
#include "common/options.hpp"
#include "sinew/communicator.hpp"

namespace app {

/// `run_program` for a program whose ranks work together. Only rank 0 has a standard output. Of the
/// ranks that fail, the lowest gives the message and the exit status.
int run_job(int argc, const char* const* argv, const program_info& info,
            const std::function<void(command, const sinew::communicator&)>& define);

/// Opens this rank's device, and starts a summary whose warnings only rank 0 prints.
summary start_job(const common_options& options, const sinew::communicator& ranks);

}  // namespace app
