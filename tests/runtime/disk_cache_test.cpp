#include "sinew/runtime/disk_cache.hpp"

#include <filesystem>
#include <fstream>
#include <string>

#include "support/process.hpp"

namespace sinew::test {
namespace {

namespace fs = std::filesystem;

struct cache_fixture {
  scratch_folder folder;
  detail::disk_cache cache{folder.path(), 10000};

  [[nodiscard]] fs::path only_entry() const {
    return fs::directory_iterator(folder.path())->path();
  }
};

std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE_METHOD(cache_fixture, "an entry is written in the documented format") {
  cache.save("a", "binary");
  CHECK(only_entry().filename() == "af63dc4c8601ec8c.sinew");
  const std::string body = "sinew kernel cache 1\n1\nabinary";
  CHECK(contents_of(only_entry()) == fmt::format("{}{:016x}", body, detail::stable_hash(body)));
}

TEST_CASE_METHOD(cache_fixture, "any damage to an entry is a miss") {
  const std::string value("with\0zero", 9);
  cache.save("key", value);
  REQUIRE(cache.load("key") == value);
  const std::string whole = contents_of(only_entry());
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, i)}) {
      std::ofstream(only_entry(), std::ios::binary) << damaged;
      CHECK(cache.load("key").empty());
    }
  }
}

TEST_CASE_METHOD(cache_fixture, "keys whose hashes collide are told apart") {
  cache.save("b", "binary");
  fs::rename(only_entry(), fs::path(folder.path()) / "af63dc4c8601ec8c.sinew");
  CHECK(cache.load("a").empty());
}

TEST_CASE_METHOD(cache_fixture, "the folder is bounded, sparing what is used and what is foreign") {
  const fs::path foreign = fs::path(folder.path()) / "notes.sinew";
  std::ofstream(foreign) << "mine";
  const std::string value(500, 'x');
  cache.save("favourite", value);
  for (int i = 0; i < 100; ++i) {
    // File times are too coarse to order saves this quick, so everything else is made older.
    for (const auto& file : fs::directory_iterator(folder.path())) {
      fs::last_write_time(file, file.last_write_time() - std::chrono::minutes(1));
    }
    REQUIRE(cache.load("favourite") == value);
    cache.save(std::to_string(i), value);

    std::uintmax_t total = 0;
    for (const auto& file : fs::directory_iterator(folder.path())) total += file.file_size();
    REQUIRE(total <= 10000);
  }
  CHECK(cache.load("0").empty());
  CHECK(cache.load("90") == value);
  CHECK(contents_of(foreign) == "mine");
}

}  // namespace
}  // namespace sinew::test
