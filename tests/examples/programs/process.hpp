// Runs the bundled programs, and reads what they write without their own reader.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "examples/scratch.hpp"

namespace app::test {

using numbers = std::vector<double>;

struct outcome {
  int status = -1;  ///< The exit status, or -1 after a signal.
  std::string output;
  std::string errors;

  /// A value in the JSON on standard output, by its pointer: "/devices/0/name".
  double number(const std::string& pointer) const;
  numbers list(const std::string& pointer) const;
  std::string text(const std::string& pointer) const;
};

/// A program that is running in a scratch folder.
class process {
 public:
  /// `command` is a line for the shell, whose first word is a bundled program. A `launcher`,
  /// such as env or mpirun with its arguments, stands before it.
  process(const scratch& folder, const std::string& command, const std::string& launcher = "");
  ~process();
  process(const process&) = delete;
  process& operator=(const process&) = delete;

  /// Writes to its standard input, and waits until it has taken every byte.
  void feed(std::string_view bytes) const;

  /// Waits until it has started to write into `folder`.
  void await_output(const std::string& folder) const;

  /// Sends a signal, and waits for it to end with its standard input still open.
  outcome stop(int signal);

  /// Closes its standard input, and waits for it to end.
  outcome finish();

 private:
  outcome wait();

  const scratch& folder_;
  pid_t id_ = -1;
  int input_ = -1;
};

outcome run(const scratch& folder, const std::string& command, const std::string& launcher = "");

/// Runs a command that must exit with status 0, and throws its errors if it does not.
outcome succeed(const scratch& folder, const std::string& command,
                const std::string& launcher = "");

/// A CSV file of numbers under a header.
struct csv {
  explicit csv(const std::string& text);

  numbers column(std::size_t j) const;

  std::string header;
  std::vector<numbers> rows;
};

}  // namespace app::test
