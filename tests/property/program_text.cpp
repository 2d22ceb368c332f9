// A program in about the words that a user would write it in.
#include <fmt/core.h>

#include <array>

#include "property/program.hpp"

namespace sinew::test {
namespace {

std::string joined(const dims& numbers) {
  std::string text;
  for (const std::int64_t each : numbers)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", each);
  return text;
}

std::string_view type_name(element_type type) { return detail::row_of(type).opencl; }

class printer {
 public:
  explicit printer(const program& source) : source_(source) {}

  [[nodiscard]] std::string declaration(int id) const {
    const variable& v = source_.variables[id];
    if (v.kind == role::lazy) return "auto " + name_of(source_, id);
    return fmt::format("tensor<{}{}{}> {}", type_name(v.type), v.shape.empty() ? "" : ", ",
                       joined(v.shape), name_of(source_, id));
  }

  [[nodiscard]] std::string text(const list<statement>& body, const std::string& indent) const {
    std::string all;
    for (const statement& each : body) all += indent + text(each, indent) + ";\n";
    return all;
  }

 private:
  [[nodiscard]] std::string text(const statement& s, const std::string& indent) const {
    const std::string target = s.target < 0 ? "" : name_of(source_, s.target) + " = ";
    std::string body = " {\n" + text(s.body, indent + "  ");
    if (s.goes_on) body += fmt::format("{}  return {};\n", indent, text(*s.goes_on));
    body += indent + "})";
    switch (s.kind) {
      case action::declare:
        return declaration(s.target) + " = " + text(*s.value);
      case action::assign:
        return target + text(*s.value);
      case action::write:
        return text(*s.place) + " = " + text(*s.value);
      case action::fuse:
        return "fuse([&]" + body;
      case action::when:
        return fmt::format("when({}, [&]{}", text(*s.value), body);
      default:
        return fmt::format("{}loop({}, [&](auto {}){}", target, text(*s.value),
                           name_of(source_, s.counter), body);
    }
  }

  [[nodiscard]] std::string text(const formula_data& f) const {
    std::string x;
    for (const formula& each : f.operands) x += (x.empty() ? "" : ", ") + text(*each);
    const std::string sizes = (f.shape.empty() ? "" : ", ") + joined(f.shape);
    const auto value = static_cast<double>(f.value);
    switch (f.kind) {
      case form::name:
        return name_of(source_, f.name);
      case form::number:
        return fmt::format("{}({})", type_name(f.type), value);
      case form::iota:
        return fmt::format("iota<{}>({})", type_name(f.type), joined(f.shape));
      case form::map: {
        const std::string_view name = detail::row_of(f.op).name;
        if (!name.starts_with("operator")) return fmt::format("{}({})", name, x);
        return fmt::format("({} {} {})", text(*f.operands[0]), name.substr(8),
                           text(*f.operands[1]));
      }
      case form::convert:
        if (f.shape == f.operands[0]->shape)
          return fmt::format("cast<{}>({})", type_name(f.type), x);
        return fmt::format("full<{}>({}{})", type_name(f.type), x, sizes);
      case form::permute:
        return fmt::format("permute<{}>({})", joined(f.order), x);
      case form::reshape:
        return fmt::format("reshape({}{})", x, sizes);
      case form::row:
        return fmt::format("{}[{}]", x, f.offset);
      case form::slice:
        return fmt::format("slice<{}>({}, {}, {}, {})", f.axis, x, f.offset,
                           f.offset + f.step * f.shape[f.axis], f.step);
      case form::shift:
        return fmt::format("shift<{}>({}, {}, border::{})", f.axis, x, -f.offset,
                           f.border == border_kind::wrap    ? "wrap"
                           : f.border == border_kind::clamp ? "clamp"
                                                            : fmt::format("constant({})", value));
      case form::block:
        return fmt::format("block<{}>({}, {})", f.axis, x, f.shape[f.axis]);
      case form::take:
      case form::take_along:
        return fmt::format("take{}<{}>({})", f.kind == form::take ? "" : "_along", f.axis, x);
      default:
        return reduction(f, x);
    }
  }

  static std::string reduction(const formula_data& f, const std::string& source) {
    constexpr std::array names{"sum",  "prod",      "min",        "max",       "min",
                               "max",  "smallest",  "largest",    "mean",      "variance",
                               "norm", "logsumexp", "recurrence", "reduce_xor"};
    dims axes;
    for (int a = 0; (f.axes >> a) != 0; ++a) {
      if ((f.axes >> a & 1U) != 0) axes.push_back(a);
    }
    const std::string name =
        fmt::format("{}<{}>", names.at(static_cast<std::size_t>(f.reducer)), joined(axes));
    if (f.keep == 0) return fmt::format("{}{}({})", f.positions ? "arg" : "", name, source);
    return fmt::format("{}({}, {}).{}", name, source, f.keep, f.positions ? "indices" : "values");
  }

  const program& source_;
};

}  // namespace

std::string name_of(const program& source, int variable) {
  return fmt::format("{}{}", "avet"[static_cast<int>(source.variables[variable].kind)], variable);
}

std::string text_of(const program& source) {
  constexpr int most_shown = 8;
  const printer print(source);
  std::string text;
  for (int id = 0; id < source.variables.count(); ++id) {
    if (source.variables[id].kind != role::global) continue;
    const cells& initial = source.variables[id].initial;
    text += print.declaration(id) + "{";
    for (int i = 0; i < std::min(initial.count(), most_shown); ++i)
      text += fmt::format("{}{}", i == 0 ? "" : ", ", static_cast<double>(initial[i].value));
    text += initial.count() > most_shown ? ", ...};\n" : "};\n";
  }
  return text + print.text(source.statements, "");
}

}  // namespace sinew::test
