// A thin face on CLI11, whose header takes longer to compile than a whole program.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace app {

struct option_help {
  std::string name;   ///< "--rows"; "DATA" for an operand; "[DATA]" for one that may be left out.
  std::string value;  ///< "N"
  std::string text;
};

/// A program, or one of its subcommands. What a callback refers to must outlive the parsing.
class command {
 public:
  /// Takes an option's text. An `input_error` from it is reported with the option's name.
  using parser = std::function<void(const std::string&)>;

  explicit command(CLI::App& app) : app_(&app) {}

  /// One of the subcommands, of which the user must then name exactly one.
  command subcommand(const std::string& name, const std::string& description,
                     const std::string& example);

  /// The heading in --help for the options that follow.
  void group(const std::string& heading);

  /// An option that is repeated calls `parse` each time, as does an operand named as "FILES...".
  void option(const option_help& help, parser parse);
  void flag(const std::string& name, const std::string& help, std::function<void()> set);
  void path(const option_help& help, std::filesystem::path& target);

  /// An option that takes all the words after it.
  void paths(const option_help& help, std::vector<std::filesystem::path>& targets);

  /// Refuses these two options together.
  void exclude(const std::string& first, const std::string& second);

  /// What to do if this is the command that the user named.
  void action(std::function<void()> run);

 private:
  CLI::App* app_;
};

struct program_info {
  std::string name;
  std::string description;
  std::string example;
};

/// Lets `define` declare the options and actions, parses the arguments and runs the action.
/// Returns the exit status: 0, 2 after bad usage or an `input_error`, 1 after any other exception.
/// If `reports_failure` says no, a failure is left to another process, and this one ends with 0.
int run_program(
    int argc, const char* const* argv, const program_info& info,
    const std::function<void(command)>& define,
    const std::function<bool()>& reports_failure = [] { return true; });

}  // namespace app
