#include "sinew/npy.hpp"

#include <numeric>

#include "examples/scratch.hpp"
#include "support/catch.hpp"
#include "support/npy_bytes.hpp"

namespace sinew::test {
namespace {

using app::test::scratch;

const std::filesystem::path by_numpy = SINEW_FIXTURES;

std::vector<int> counting(int first, std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

std::string with_entries(const std::string& descr, const std::string& shape) {
  return npy_with_header("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape +
                         "}");
}

}  // namespace

TEST_CASE("load_npy reads what NumPy writes, in each version, order and byte order") {
  const auto floats = load_npy<float, 2>(by_numpy / "float32.npy");
  CHECK(floats.cols() == 3);
  CHECK(to_vector(floats) == std::vector<float>{1.5, -2, 3, 4, 5, INFINITY});
  const auto cube = load_npy<int, 3>(by_numpy / "int16-fortran-big.npy");
  CHECK(cube.shape() == std::array<std::int64_t, 3>{4, 2, 3});
  CHECK(to_vector(cube) == counting(-300, 24));
  CHECK(load_npy<float, 0>(by_numpy / "float64-scalar.npy").value() == 0.1F);
  CHECK(to_vector(load_npy<bool, 1>(by_numpy / "bool.npy")) == std::vector{true, false, true});
  CHECK(to_vector(load_npy<std::uint64_t, 1>(by_numpy / "uint64.npy")) ==
        std::vector<std::uint64_t>{UINT64_MAX, (1ULL << 53) + 1});
  CHECK(to_vector(load_npy<int, 2>(by_numpy / "float32.npy")) ==
        std::vector{1, -2, 3, 4, 5, INT32_MAX});
  CHECK_THROWS_WITH((load_npy<float, 1>(by_numpy / "float32.npy")), ContainsSubstring("(2, 3)"));
}

TEST_CASE("float16 is read and written as NumPy does") {
  CHECK(to_vector(load_npy<float, 1>(by_numpy / "float16.npy")) ==
        std::vector<float>{0.0999755859375, -65504, 0x1p-24});
  const scratch folder;
  save_npy(folder / "a.npy", vector<float16>{0.1, -65504, 6e-8});
  CHECK(folder.read("a.npy") == app::test::contents_of(by_numpy / "float16.npy"));
  CHECK(to_vector(load_npy<float16, 0>(by_numpy / "float64-scalar.npy")) ==
        std::vector<float16>{0.1});
}

TEST_CASE("Complex numbers are read and written as NumPy does, and never lose a part") {
  using single = std::complex<float>;
  const std::vector<single> numbers{{1, -2}, {0.5F, 3}};
  CHECK(to_vector(load_npy<single, 1>(by_numpy / "complex64.npy")) == numbers);
  CHECK(to_vector(load_npy<single, 1>(by_numpy / "complex128-big.npy")) == numbers);
  CHECK(load_npy<single, 0>(by_numpy / "float64-scalar.npy").value() == single(0.1F));
  const scratch folder;
  save_npy(folder / "a.npy", vector<single>(numbers));
  CHECK(folder.read("a.npy") == app::test::contents_of(by_numpy / "complex64.npy"));
  CHECK_THROWS_WITH((load_npy<float, 1>(folder / "a.npy")), ContainsSubstring("holds complex"));
}

TEST_CASE("An npy_reader gives the shape, and some rows for the bytes of those rows") {
  const std::string bytes = app::test::contents_of(by_numpy / "int16-fortran-big.npy");
  std::size_t fetched = 0;
  const npy_reader file("cube", [&](std::int64_t offset, std::span<char> to) {
    fetched += to.size();
    return bytes.copy(to.data(), to.size(), static_cast<std::size_t>(offset)) == to.size();
  });
  CHECK(file.shape() == std::vector<std::int64_t>{4, 2, 3});
  fetched = 0;
  CHECK(to_vector(file.load<int, 3>(1, 3)) == counting(-294, 12));
  CHECK(fetched == 24);
  CHECK(file.load<int, 3>(4, 4).shape() == std::array<std::int64_t, 3>{0, 2, 3});
  CHECK_THROWS_AS((file.load<int, 3>(3, 5)), std::out_of_range);
  CHECK(to_vector(npy_reader(by_numpy / "float32.npy").load<float, 2>(1, 2)) ==
        std::vector<float>{4, 5, INFINITY});
}

TEST_CASE("save_npy writes NumPy's bytes, whole or not at all") {
  const scratch folder;
  save_npy(folder / "a.npy", matrix<float>{{1.5, -2, 3}, {4, 5, INFINITY}});
  CHECK(folder.read("a.npy") == app::test::contents_of(by_numpy / "float32.npy"));
  save_npy(folder / "a.npy", iota(3) != 1);
  CHECK(folder.read("a.npy") == app::test::contents_of(by_numpy / "bool.npy"));

  const std::vector<int> many = counting(0, 50'000);
  save_npy(folder / "a.npy", vector<int>(many));
  CHECK(to_vector(load_npy<int, 1>(folder / "a.npy")) == many);
  save_npy(folder / "a.npy", matrix<float>(0, 7));
  CHECK(load_npy<float, 2>(folder / "a.npy").cols() == 7);

  std::filesystem::create_directory(folder / "taken");
  CHECK_THROWS_AS(save_npy(folder / "taken", vector<int>(many)), error);
  CHECK_THROWS_WITH(save_npy(folder / "absent/a.npy", vector<int>(many)),
                    ContainsSubstring("absent/a.npy"));
  CHECK(app::test::files_in(folder.path()) == std::set<std::string>{"a.npy", "taken"});
}

TEST_CASE("Other contents and damaged headers are refused by name") {
  using row = std::pair<std::string, std::string>;
  const std::vector<row> files{
      {app::test::contents_of(by_numpy / "structured.npy"), "structured"},
      {with_entries("'<f16'", "()"), "longdouble"},
      {with_entries("'<c32'", "()"), "longdouble"},
      {with_entries("'<U3'", "()"), "strings"},
      {with_entries("'|O'", "()"), "pickled"},
      {with_entries("'<M8[s]'", "()"), "datetime64"},
      {with_entries("'<i3'", "()"), "unknown type"},
      {with_entries("'<f4'", "(-1,)"), "an extent"},
      {with_entries("'<f4'", "(99999999999999999999,)"), "an extent"},
      {with_entries("'<f4'", "(4294967296, 0, 4294967296)"), "2^59"},
      {with_entries("'<f4'", "(1000000, 1000000)"), "cut short"},
      {with_entries("'<f4'", "(), 'shape': ()"), "each key once"},
      {npy_with_header("{'descr': '<f4', 'shape': ()}"), "fortran_order"},
      {npy_with_header("{'descr"), "damaged"},
      {std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), "limit"},
      {std::string("\x93NUMPY\4\0", 8), "version 4.0"},
      {"PK\3\4 and more", ".npz"},
      {"x,y\n1,2\n", "not a .npy file"},
  };
  const scratch folder;
  for (const auto& [bytes, cause] : files) {
    CHECK_THROWS_WITH(npy_reader(folder.write("bad.npy", bytes)),
                      ContainsSubstring("bad.npy") && ContainsSubstring(cause));
  }
  const std::string whole = app::test::contents_of(by_numpy / "float32.npy");
  for (std::size_t kept = 0; kept < whole.size(); ++kept) {
    CHECK_THROWS_WITH(npy_reader(folder.write("bad.npy", whole.substr(0, kept))),
                      ContainsSubstring("cut short"));
  }
  CHECK_THROWS_WITH(npy_reader(folder / "absent.npy"), ContainsSubstring("No such file"));
}

}  // namespace sinew::test
