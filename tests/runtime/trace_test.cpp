#include "sinew/runtime/trace.hpp"

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "runtime/fixtures.hpp"
#include "support/process.hpp"

namespace sinew::test {
namespace {

TEST_CASE("any name survives quoting") {
  const std::string name = "a \"b\" \\ \n\t\x01 é";
  CHECK(nlohmann::json::parse(detail::json_quoted(name)).get<std::string>() == name);
}

TEST_CASE("SINEW_TRACE holds everything, even what was queued at exit") {
  constexpr int launches = 5000;
  if (is_child()) {
    REQUIRE(device_works());
    const buffer out = current_device().allocate(sizeof(int));
    current_device().upload(out, 0, &launches, sizeof launches);
    const auto kernel = current_device().compile(ramp_source, "ramp");
    for (int i = 1; i < launches; ++i) launch_ramp(*kernel, out, i);
    return;
  }
  const scratch_folder folder;
  const std::string path = folder.path() + "/trace.json";
  child_process({"SINEW_TRACE=" + path, "SINEW_CACHE_DIR=off"}).join();

  const auto trace = nlohmann::json::parse(std::ifstream(path));
  std::map<std::string, int> spans;
  double device_time = 0;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    ++spans[event.at("cat").get<std::string>() + ' ' + event.at("name").get<std::string>()];
    if (event.at("cat") == "launch") device_time += event.at("dur").get<double>();
  }
  CHECK(spans == std::map<std::string, int>{{"compile ramp", 1},
                                            {"launch ramp", launches},
                                            {"transfer download", 1},
                                            {"transfer upload", 1}});
  CHECK(device_time > 0);
}

TEST_CASE("a trace that cannot be written is an error") {
  if (passes_in_child({"SINEW_TRACE=/dev/null/trace.json"})) return;
  CHECK_THROWS_WITH(current_device(), ContainsSubstring("SINEW_TRACE=\"/dev/null/trace.json\""));
}

}  // namespace
}  // namespace sinew::test
