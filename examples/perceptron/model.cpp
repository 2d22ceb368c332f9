#include "perceptron/model.hpp"

#include "common/model_file.hpp"
#include "common/table/cell.hpp"
#include "common/to_device.hpp"
#include "sinew/algorithms/perceptron.hpp"

namespace app {
namespace {

constexpr const char* model_kind = "perceptron";

}  // namespace

perceptron_model perceptron_model::load(const std::filesystem::path& path) {
  const model_file file = model_file::load(path, model_kind);
  const std::vector<std::string>& features = file.texts("features");
  // A model may spell a class 2.0, which a table's reader gives as 2.
  std::vector<std::string> names = file.texts("classes");
  for (std::string& name : names)
    name = read_label(name, {.decimal = name.find(',') == std::string::npos ? '.' : ','});
  if (features.empty() || names.empty()) file.reject("it has no features or no classes");
  const std::vector<std::int64_t> shape{std::ssize(names), std::ssize(features) + 1};
  return {sinew::matrix<float>(shape[0], shape[1], file.array<float>("weights", shape)),
          scaling::load(file, features.size()), features, names, file.number<bool>("converged")};
}

void perceptron_model::save(const std::filesystem::path& path) const {
  model_file file(model_kind);
  file.put_texts("features", feature_names);
  file.put_texts("classes", classes);
  scale.store(file);
  file.put_array("weights", {weights.rows(), weights.cols()}, to_vector(weights));
  file.put_number("converged", converged);
  file.save(path);
}

std::vector<std::string> perceptron_model::predict(const row_batch& rows,
                                                   const table_schema& schema) const {
  std::vector<std::string> names;
  for (const std::int64_t k : to_vector(classify(weights, to_device(rows, schema, scale)))) {
    names.push_back(classes[static_cast<std::size_t>(k)]);
  }
  return names;
}

}  // namespace app
