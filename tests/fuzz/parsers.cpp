// Gives libFuzzer's bytes to the parser that SINEW_FUZZ names. A parser may refuse them with its
// own kind of error, and do nothing worse.
#include <zlib.h>

#include <functional>
#include <map>

#include "common/images/idx.hpp"
#include "common/input_error.hpp"
#include "common/model_file.hpp"
#include "common/table/table.hpp"
#include "examples/scratch.hpp"
#include "sinew/npy.hpp"
#include "sinew/runtime/disk_cache.hpp"

namespace {

const app::test::scratch folder;

void table(std::string_view bytes) {
  const app::table found = app::read_table(folder.write("input", bytes));
  if (found.values.size() != found.lines.size() * found.schema.features.size()) std::abort();
}

void npy(std::string_view bytes) {
  try {
    const sinew::npy_reader file(folder.write("input", bytes));
    std::vector<double> all(static_cast<std::size_t>(sinew::detail::product(file.shape())));
    file.copy_rows<double>(0, file.rows(), all);
  } catch (const sinew::error&) {  // NOLINT(*-empty-catch)
  }
}

void idx(std::string_view bytes) {
  const std::filesystem::path path = folder.write("input", bytes);
  if (app::is_idx_file(path)) (void)app::open_idx(path, {}).read(0);
}

void image(std::string_view bytes) { (void)app::read_image(folder.write("input", bytes)); }

/// As it is, and with a first line that vouches for the rest, which the fuzzer would never find.
void model(std::string_view bytes) {
  const std::string_view body = bytes.substr(bytes.find('\n') + 1);
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  const std::string vouched =
      fmt::format("sinew-model 1 {} {:08x}\n{}", body.size(), checksum, body);
  const auto path = folder.write("input", bytes.size() % 8 == 0 ? bytes : vouched);
  (void)app::model_file::load(path, "ubisom").number<std::int64_t>("steps");
}

/// The bytes are mixed into a good entry, which must then load as it was saved or not at all.
void cache(std::string_view bytes) {
  static const app::test::scratch entries;
  static sinew::detail::disk_cache kernels(entries.path());
  static const auto [name, good] = [] {
    kernels.save("key", "binary");
    const std::string file = *app::test::files_in(entries.path()).begin();
    return std::pair(file, entries.read(file));
  }();
  std::string entry(bytes);
  for (std::size_t i = 0; i < std::min(entry.size(), good.size()); ++i) entry[i] ^= good[i];
  entries.write(name, entry);
  if (kernels.load("key") != (entry == good ? "binary" : "")) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const std::map<std::string, void (*)(std::string_view)> parsers{
      {"table", table}, {"npy", npy},     {"idx", idx},
      {"image", image}, {"model", model}, {"cache", cache}};
  try {
    parsers.at(std::getenv("SINEW_FUZZ"))({data, size});
  } catch (const app::input_error&) {  // NOLINT(*-empty-catch)
  }
  return 0;
}
