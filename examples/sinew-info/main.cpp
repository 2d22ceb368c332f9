// sinew-info: lists the OpenCL devices, and says which one Sinew would use.
#include <fmt/core.h>

#include <string>
#include <vector>

#include "common/options.hpp"
#include "sinew/runtime/devices.hpp"

namespace {

std::string in_binary_units(std::int64_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const char* unit : {"bytes", "KiB", "MiB"}) {
    if (size < 1024) return fmt::format("{:.4g} {}", size, unit);
    size /= 1024;
  }
  return fmt::format("{:.1f} GiB", size);
}

app::summary describe(const sinew::device_info& device, bool chosen) {
  app::summary about;
  about.set("index", std::int64_t{device.index});
  about.set("name", device.name);
  about.set("chosen", chosen);
  about.add("kind", "  Kind", device.kind);
  about.add("platform", "  Platform", device.platform);
  about.add("driver", "  Driver", device.driver);
  about.add("compute_units", "  Compute units", std::int64_t{device.compute_units});
  about.add("max_group_size", "  Largest group", std::int64_t{device.max_group_size});

  const auto add_size = [&](const char* key, const char* caption, std::int64_t bytes) {
    about.set(key, bytes);
    about.say(caption, in_binary_units(bytes));
  };
  add_size("memory_bytes", "  Memory", device.memory_bytes);
  add_size("max_allocation_bytes", "  Largest container", device.max_allocation_bytes);
  add_size("local_memory_bytes", "  Local memory", device.local_memory_bytes);

  about.set("has_double", device.has_double);
  about.say("  Double precision", device.has_double ? "yes" : "no");
  return about;
}

void list_devices(const app::common_options& options) {
  app::summary results;
  options.open_device(results);
  const int chosen = sinew::current_device_info().index;

  std::vector<app::summary> descriptions;
  std::string text;
  for (const sinew::device_info& device : sinew::devices()) {
    descriptions.push_back(describe(device, device.index == chosen));
    text += fmt::format("Device {}: {}{}\n{}\n", device.index, device.name,
                        device.index == chosen ? " (chosen)" : "", descriptions.back().as_text());
  }
  results.set_objects("devices", descriptions);
  text += "Choose a device with --device or SINEW_DEVICE: gpu, cpu, a number or part of a name.\n";
  fmt::print("{}", options.json ? results.as_json() : text);
}

}  // namespace

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "sinew-info",
      .description = "Lists the OpenCL devices and says which one Sinew uses. Writes no files.",
      .example = "sinew-info --device cpu --json",
  };
  app::common_options options(info.name);
  return app::run_program(argc, argv, info, [&](app::command program) {
    app::add_common_options(program, options);
    program.action([&] { list_devices(options); });
  });
}
