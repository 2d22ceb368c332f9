#include "examples/programs/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>
#include <utility>

namespace app::test {
namespace {

// Long enough for a busy machine to compile every kernel. Only a failing test waits this long.
constexpr std::chrono::minutes patience{3};

template <class Condition>
void await(const char* what, Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(fmt::format("the program did not {}", what));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

nlohmann::json value_at(const std::string& text, const std::string& pointer) {
  return nlohmann::json::parse(text).at(nlohmann::json::json_pointer(pointer));
}

}  // namespace

double outcome::number(const std::string& pointer) const { return value_at(output, pointer); }
numbers outcome::list(const std::string& pointer) const { return value_at(output, pointer); }
std::string outcome::text(const std::string& pointer) const { return value_at(output, pointer); }

process::process(const scratch& folder, const std::string& command, const std::string& launcher)
    : folder_(folder) {
  const std::string line = fmt::format("cd '{}' && exec {} '{}'/{} >.output 2>.errors",
                                       folder.path().string(), launcher, SINEW_PROGRAMS, command);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0 || (id_ = fork()) < 0) {
    throw std::runtime_error("cannot start " + command);
  }
  if (id_ == 0) {
    dup2(ends[0], STDIN_FILENO);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  close(ends[0]);
  input_ = ends[1];
  std::signal(SIGPIPE, SIG_IGN);  // A program that ends early fails its test, and not the suite.
}

process::~process() {
  if (input_ >= 0) close(input_);
  if (id_ > 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
}

void process::feed(std::string_view bytes) const {
  if (write(input_, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw std::runtime_error("the program stopped reading: " + folder_.read(".errors"));
  }
  await("read its input", [&] {
    int unread = 0;
    return ioctl(input_, FIONREAD, &unread) != 0 || unread == 0;
  });
}

void process::await_output(const std::string& folder) const {
  await("start writing", [&] { return exists(folder_ / folder) && !is_empty(folder_ / folder); });
}

outcome process::stop(int signal) {
  kill(id_, signal);
  return wait();
}

outcome process::finish() {
  close(std::exchange(input_, -1));
  return wait();
}

outcome process::wait() {
  int status = 0;
  await("end", [&] { return waitpid(id_, &status, WNOHANG) != 0; });
  id_ = -1;
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          .output = folder_.read(".output"),
          .errors = folder_.read(".errors")};
}

outcome run(const scratch& folder, const std::string& command, const std::string& launcher) {
  return process(folder, command, launcher).finish();
}

outcome succeed(const scratch& folder, const std::string& command, const std::string& launcher) {
  outcome result = run(folder, command, launcher);
  if (result.status == 0) return result;
  throw std::runtime_error(fmt::format("`{}` gave {}: {}", command, result.status, result.errors));
}

csv::csv(const std::string& text) {
  std::istringstream lines(text);
  std::getline(lines, header);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    numbers& row = rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(std::stod(cell));
  }
}

numbers csv::column(std::size_t j) const {
  numbers values;
  for (const numbers& row : rows) values.push_back(row.at(j));
  return values;
}

}  // namespace app::test
