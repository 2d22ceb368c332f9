#include "sinew/runtime/settings.hpp"

#include <map>
#include <string>

#include "runtime/fixtures.hpp"
#include "support/process.hpp"

namespace sinew::test {
namespace {

detail::settings settings_with(const std::map<std::string, std::string>& variables) {
  static std::map<std::string, std::string> current;
  current = variables;
  return detail::read_settings(
      [](const char* name) { return current.contains(name) ? current.at(name).c_str() : nullptr; });
}

TEST_CASE("empty variables count as unset") {
  const auto read =
      settings_with({{"SINEW_LOG", ""}, {"SINEW_SCHEDULE", ""}, {"SINEW_MEMORY_LIMIT", ""}});
  CHECK_FALSE(read.log);
  CHECK_FALSE(read.check);
  CHECK_FALSE(read.gpu_schedules);
  CHECK_FALSE(read.memory_limit);
}

TEST_CASE("variables are read in their usual spellings") {
  CHECK(settings_with({{"SINEW_CHECK", "1"}}).check);
  CHECK(settings_with({{"SINEW_CHECK", "True"}}).check);
  CHECK_FALSE(settings_with({{"SINEW_CHECK", "0"}}).check);
  CHECK(settings_with({{"SINEW_SCHEDULE", "GPU"}}).gpu_schedules == true);
  CHECK(settings_with({{"SINEW_SCHEDULE", "cpu"}}).gpu_schedules == false);
  CHECK(settings_with({{"SINEW_MEMORY_LIMIT", "1000"}}).memory_limit == 1000U);
  CHECK(settings_with({{"SINEW_MEMORY_LIMIT", "6G"}}).memory_limit == 6ULL << 30);
}

TEST_CASE("a bad value is an error that quotes it") {
  const auto [name, value] = GENERATE(table<std::string, std::string>({
      {"SINEW_LOG", "loud"},
      {"SINEW_CHECK", "2"},
      {"SINEW_SCHEDULE", "fpga"},
      {"SINEW_MEMORY_LIMIT", "0"},
      {"SINEW_MEMORY_LIMIT", "-5"},
      {"SINEW_MEMORY_LIMIT", "1e9"},
      {"SINEW_MEMORY_LIMIT", "1.5G"},
      {"SINEW_MEMORY_LIMIT", "99999999999999999999"},
      {"SINEW_MEMORY_LIMIT", "99999999999999G"},
  }));
  CHECK_THROWS_WITH(settings_with({{name, value}}), ContainsSubstring(name + "=\"" + value + '"'));
}

TEST_CASE("the cache folder follows XDG unless it is chosen") {
  CHECK(settings_with({}).cache_folder.empty());
  CHECK(settings_with({{"HOME", "/h"}}).cache_folder == "/h/.cache/sinew");
  CHECK(settings_with({{"HOME", "/h"}, {"XDG_CACHE_HOME", "/x"}}).cache_folder == "/x/sinew");
  CHECK(settings_with({{"HOME", "/h"}, {"XDG_CACHE_HOME", "x"}}).cache_folder == "/h/.cache/sinew");
  CHECK(settings_with({{"HOME", "/h"}, {"SINEW_CACHE_DIR", "here"}}).cache_folder == "here");
  CHECK(settings_with({{"HOME", "/h"}, {"SINEW_CACHE_DIR", "off"}}).cache_folder.empty());
}

TEST_CASE("SINEW_SCHEDULE overrules the hardware") {
  if (!is_child()) {
    child_process({"SINEW_SCHEDULE=cpu"}).join();
    child_process({"SINEW_SCHEDULE=gpu"}).join();
    return;
  }
  CHECK(current_device().traits().gpu_schedules == detail::environment().gpu_schedules);
}

TEST_CASE("SINEW_LOG prints the device, and each kernel once") {
  if (is_child()) {
    CHECK(device_works());
    CHECK(device_works());
    return;
  }
  const std::string log = child_process({"SINEW_LOG=1"}).join();
  CHECK_THAT(log, ContainsSubstring(current_device().name()) && ContainsSubstring(ramp_source));
  CHECK(log.find(ramp_source) == log.rfind(ramp_source));
  CHECK_THAT(child_process({"SINEW_LOG=0"}).join(), !ContainsSubstring("sinew:"));
}

}  // namespace
}  // namespace sinew::test
