#include "common/model_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <nlohmann/json.hpp>

#include "common/input_error.hpp"
#include "common/input_file.hpp"
#include "common/output_file.hpp"
#include "common/text.hpp"

namespace app {
namespace {

static_assert(std::endian::native == std::endian::little, "Models hold little-endian arrays.");

constexpr std::string_view magic = "sinew-model ";

// More than the first line's longest, so that a large file of another kind is refused at once.
constexpr std::size_t first_line_limit = 64;

std::string first_line(std::string_view body) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return fmt::format("{}{} {} {:08x}\n", magic, model_file::version, body.size(), checksum);
}

// What follows the first line, once that line vouches for it.
std::string checked_body(input_file& file) {
  std::string body = file.read_up_to(first_line_limit);
  if (!body.starts_with(magic)) {
    throw input_error(file.name() +
                      " is not a model. Training writes one, called `model`, in its --out folder.");
  }
  if (const long found = std::strtol(&body[magic.size()], nullptr, 10);
      found > model_file::version) {
    throw input_error(fmt::format(
        "{} is in version {} of the model format, and this program reads up to {}. Upgrade Sinew.",
        file.name(), found, model_file::version));
  }
  const std::string declared = body.substr(0, body.find('\n') + 1);
  body.erase(0, declared.size());
  body += file.read_up_to(std::numeric_limits<std::size_t>::max());
  if (declared != first_line(body)) {
    throw input_error(file.name() + " is damaged: it has been cut short or changed since it was " +
                      "written, and its checksum does not match.");
  }
  return body;
}

}  // namespace

model_file model_file::load(const std::filesystem::path& path,
                            std::span<const std::string_view> kinds) {
  input_file file(path);
  model_file model("");
  model.source_ = file.name();
  try {
    model.read_body(checked_body(file));
  } catch (const nlohmann::json::exception& cause) {
    model.reject(cause.what());
  }
  if (std::ranges::find(kinds, model.kind_) == kinds.end()) {
    throw input_error(fmt::format("{} is a model for {}, not for {}.", file.name(),
                                  printable(model.kind_), fmt::join(kinds, " or ")));
  }
  return model;
}

void model_file::read_body(std::string_view body) {
  const std::size_t end = body.find('\n');
  const auto contents = nlohmann::json::parse(body.substr(0, end));
  contents.at("kind").get_to(kind_);
  contents.at("texts").get_to(texts_);
  body.remove_prefix(end == std::string_view::npos ? body.size() : end + 1);
  for (const auto& entry : contents.at("arrays")) {
    stored_array& array = arrays_[entry.at("name").get<std::string>()];
    entry.at("type").get_to(array.type);
    entry.at("shape").get_to(array.shape);
    array.bytes = body.substr(0, entry.at("bytes").get<std::size_t>());
    body.remove_prefix(array.bytes.size());
  }
}

void model_file::save(const std::filesystem::path& path) const {
  nlohmann::json contents{{"kind", kind_}, {"texts", texts_}, {"arrays", nlohmann::json::array()}};
  for (const auto& [name, array] : arrays_) {
    contents["arrays"].push_back({{"name", name},
                                  {"type", array.type},
                                  {"shape", array.shape},
                                  {"bytes", array.bytes.size()}});
  }
  std::string body = contents.dump() + '\n';
  for (const auto& [name, array] : arrays_) body += array.bytes;

  output_file file(path);
  file.write(first_line(body));
  file.write(body);
  file.commit();
}

void model_file::put_texts(const std::string& name, std::vector<std::string> texts) {
  texts_[name] = std::move(texts);
}

const std::vector<std::string>& model_file::texts(const std::string& name) const {
  const auto found = texts_.find(name);
  if (found == texts_.end()) reject("it lacks " + in_quotes(name));
  return found->second;
}

void model_file::reject(std::string_view why) const {
  throw input_error(fmt::format("{} is not a usable model: {}.", source_, why));
}

const std::string& model_file::bytes_of(const std::string& name, std::string_view type,
                                        const std::vector<std::int64_t>& shape,
                                        std::size_t element_bytes) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) reject("it lacks " + in_quotes(name));
  const stored_array& array = found->second;
  std::size_t bytes = element_bytes;
  for (const std::int64_t extent : shape) bytes *= static_cast<std::size_t>(extent);
  if (array.type != type || array.shape != shape || array.bytes.size() != bytes) {
    reject(fmt::format("{} is {} ({}) in {} bytes, and should be {} ({})", in_quotes(name),
                       printable(array.type), fmt::join(array.shape, ", "), array.bytes.size(),
                       type, fmt::join(shape, ", ")));
  }
  return array.bytes;
}

}  // namespace app
