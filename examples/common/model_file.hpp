// The container for models and checkpoints. docs/programs.md gives its layout.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace app {

/// Named arrays and lists of text. A missing entry, or one of another type or shape than was asked
/// for, is an `input_error`.
class model_file {
 public:
  /// Raise this when older programs could not make sense of a new file. Old files must still load.
  static constexpr int version = 1;

  /// `kind` says what the model is for, such as "ubisom".
  explicit model_file(std::string kind) : kind_(std::move(kind)) {}

  /// Throws `input_error` if the file is damaged, newer than this program, or of another kind.
  static model_file load(const std::filesystem::path& path, std::string_view kind) {
    return load(path, std::span(&kind, 1));
  }

  /// The same for a file of any of these kinds.
  static model_file load(const std::filesystem::path& path,
                         std::span<const std::string_view> kinds);

  void save(const std::filesystem::path& path) const;

  template <class T>
  void put_array(const std::string& name, const std::vector<std::int64_t>& shape,
                 const std::vector<T>& values) {
    const std::vector<stored<T>> elements(values.begin(), values.end());
    const auto* bytes = reinterpret_cast<const char*>(elements.data());
    arrays_[name] = {.type = std::string(type_name<T>()),
                     .shape = shape,
                     .bytes = {bytes, bytes + elements.size() * sizeof(stored<T>)}};
  }

  template <class T>
  std::vector<T> array(const std::string& name, const std::vector<std::int64_t>& shape) const {
    const std::string& bytes = bytes_of(name, type_name<T>(), shape, sizeof(stored<T>));
    std::vector<stored<T>> elements(bytes.size() / sizeof(stored<T>));
    bytes.copy(reinterpret_cast<char*>(elements.data()), bytes.size());
    return {elements.begin(), elements.end()};
  }

  template <class T>
  void put_number(const std::string& name, T value) {
    put_array<T>(name, {}, {value});
  }

  template <class T>
  T number(const std::string& name) const {
    return array<T>(name, {}).front();
  }

  bool has_array(const std::string& name) const { return arrays_.contains(name); }

  void put_texts(const std::string& name, std::vector<std::string> texts);
  const std::vector<std::string>& texts(const std::string& name) const;

  /// Throws the `input_error` for a file that is intact but makes no sense.
  [[noreturn]] void reject(std::string_view why) const;

 private:
  template <class T>
  using stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

  template <class T>
  static constexpr std::string_view type_name() {
    static_assert(std::is_same_v<T, bool> || sizeof(T) == 4 || sizeof(T) == 8,
                  "A model holds bool, and numbers of 32 or 64 bits.");
    constexpr bool wide = sizeof(T) == 8;
    if (std::is_same_v<T, bool>) return "bool";
    if (std::is_floating_point_v<T>) return wide ? "float64" : "float32";
    if (std::is_signed_v<T>) return wide ? "int64" : "int32";
    return wide ? "uint64" : "uint32";
  }

  struct stored_array {
    std::string type;
    std::vector<std::int64_t> shape;
    std::string bytes;
  };

  const std::string& bytes_of(const std::string& name, std::string_view type,
                              const std::vector<std::int64_t>& shape,
                              std::size_t element_bytes) const;
  void read_body(std::string_view body);

  std::string kind_;
  std::string source_ = "the model";
  std::map<std::string, stored_array> arrays_;
  std::map<std::string, std::vector<std::string>> texts_;
};

}  // namespace app
