#include "common/command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <new>

#include "common/input_error.hpp"
#include "sinew/base/config.hpp"

namespace app {
namespace {

constexpr int failed = 1;
constexpr int bad_input = 2;

void add_help(CLI::App& app, const std::string& program, const std::string& example) {
  app.set_version_flag("--version", fmt::format("{} (Sinew) {}", program, sinew::version));
  app.footer(fmt::format("Example:\n  {}\n", example));
}

// "ubisom train"
std::string named_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : app.get_name() + " " + chosen.front()->get_name();
}

int report_usage(const CLI::App& app, const CLI::ParseError& cause) {
  if (cause.get_exit_code() == 0) return app.exit(cause);  // --help or --version
  // CLI11 misses a required operand before it minds the unknown word that displaced it.
  const std::vector<std::string> unknown = app.remaining(true);
  const std::string message = unknown.empty() ? cause.what() : "unexpected " + unknown.front();
  fmt::print(stderr, "{}: {}. See `{} --help`.\n", app.get_name(), message, named_command(app));
  return bad_input;
}

}  // namespace

command command::subcommand(const std::string& name, const std::string& description,
                            const std::string& example) {
  app_->require_subcommand(1);
  CLI::App& added = *app_->add_subcommand(name, description);
  added.option_defaults()->group("Options");
  add_help(added, app_->get_name(), example);
  return command(added);
}

void command::group(const std::string& heading) { app_->option_defaults()->group(heading); }

void command::option(const option_help& help, parser parse) {
  const bool optional = help.name.starts_with('[');
  std::string name = optional ? help.name.substr(1, help.name.size() - 2) : help.name;
  const bool several = name.ends_with("...");
  if (name.ends_with("...")) name.resize(name.size() - 3);
  const auto parse_each = [name, parse = std::move(parse)](const CLI::results_t& all) {
    try {
      for (const std::string& text : all) parse(text);
    } catch (const input_error& cause) {
      throw input_error(fmt::format("{}: {}", name, cause.what()));
    }
    return true;
  };
  CLI::Option& added = *app_->add_option(name, parse_each, help.text);
  added.option_text(help.value.empty() ? " " : help.value);
  if (several) added.expected(1, -1)->allow_extra_args();
  if (help.name.starts_with('-')) {
    added.multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  } else if (!optional) {
    added.required();
  }
}

void command::flag(const std::string& name, const std::string& help, std::function<void()> set) {
  app_->add_flag_callback(name, std::move(set), help)->option_text(" ");
}

void command::path(const option_help& help, std::filesystem::path& target) {
  option(help, [&target](const std::string& text) {
    if (text.empty()) throw input_error("the path is empty.");
    target = text;
  });
}

void command::paths(const option_help& help, std::vector<std::filesystem::path>& targets) {
  option(help, [&targets](const std::string& text) { targets.emplace_back(text); });
  app_->get_option(help.name)->expected(1, -1)->allow_extra_args();
}

void command::exclude(const std::string& first, const std::string& second) {
  app_->get_option(first)->excludes(second);
}

void command::action(std::function<void()> run) { app_->final_callback(std::move(run)); }

int run_program(int argc, const char* const* argv, const program_info& info,
                const std::function<void(command)>& define,
                const std::function<bool()>& reports_failure) {
  CLI::App app(info.description, info.name);
  const auto complain = [&](const char* message, int status) {
    if (!reports_failure()) return 0;
    fmt::print(stderr, "{}: {}\n", info.name, message);
    return status;
  };
  try {
    add_help(app, info.name, info.example);
    define(command(app));
    app.parse(argc, argv);
    return std::fflush(stdout) == 0 ? 0 : complain("cannot write to standard output.", failed);
  } catch (const CLI::ParseError& cause) {
    return cause.get_exit_code() == 0 || reports_failure() ? report_usage(app, cause) : 0;
  } catch (const input_error& cause) {
    return complain(cause.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return complain("this computer has run out of memory.", failed);
  } catch (const std::exception& cause) {
    return complain(cause.what(), failed);
  }
}

}  // namespace app
