#include "common/table/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/input_error.hpp"
#include "common/table/cell.hpp"
#include "common/table/column_names.hpp"
#include "common/text.hpp"

namespace app {
namespace {

enum class role { open, feature, label, ignored };

bool is_identifier_name(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"id", "index", "idx", "key", "row", "nr", "#"};
  const std::string lower = folded(name);
  return std::find(names.begin(), names.end(), lower) != names.end() || lower.ends_with("_id") ||
         lower.ends_with(" id") || lower.starts_with("id_") || lower.starts_with("id ") ||
         name.ends_with("Id");
}

// As a spreadsheet formats a share, a price or a debt: "12%", "$5", "(2.3)" or "2.3-".
bool is_formatted_number(std::string_view cell) {
  constexpr std::string_view marks = "%$\u20AC\u00A3\u00A5()- \u00A0";
  const std::size_t first = cell.find_first_not_of(marks);
  return first != std::string_view::npos &&
         could_be_number(cell.substr(first, cell.find_last_not_of(marks) + 1 - first));
}

class chooser {
 public:
  chooser(const std::string& source, std::span<const column_profile> profiles)
      : profiles_(profiles), roles_(profiles.size(), role::open) {
    choice_.schema.source = source;
    for (const column_profile& profile : profiles) {
      columns_.push_back({columns_.size(), composed(profile.name)});
    }
  }

  column_choice choose(const table_options& options) {
    table_schema& schema = choice_.schema;
    for (const std::string& selector : options.ignore) {
      roles_[find_column(schema.source, columns_, "--ignore", selector)] = role::ignored;
    }
    if (!options.label.empty() && folded(options.label) != "none") {
      set_label(find_column(schema.source, columns_, "--label", options.label));
    }

    const std::span<const std::string> wanted = options.features;
    const auto required = wanted.first(wanted.size() - options.optional_features);
    const bool by_name =
        take_named_features(wanted, options.optional_features) || take_named_features(required, 0);
    if (options.label.empty()) guess_label();
    if (!by_name) take_numeric_columns();
    if (schema.features.empty()) {
      throw input_error(schema.source + " has no column of numbers left to use as a feature.");
    }
    if (!by_name && !wanted.empty()) {
      check_by_position(schema.features.size() == required.size() ? required : wanted, schema);
    }

    for (const column& each : columns_) {
      const bool unused = roles_[each.number] == role::open || roles_[each.number] == role::ignored;
      const bool padding = each.name.empty() && profiles_[each.number].kind == column_kind::empty;
      if (unused && !padding) schema.ignored.push_back(each);
    }
    return std::move(choice_);
  }

 private:
  void set_label(std::size_t number) {
    if (roles_[number] == role::ignored) {
      throw input_error(fmt::format("--label and --ignore both name {}.", shown(columns_[number])));
    }
    roles_[number] = role::label;
    choice_.schema.label = columns_[number];
  }

  // An optional feature whose column is blank counts as absent.
  bool take_named_features(std::span<const std::string> wanted, std::size_t optional) {
    std::vector<column> open;
    std::copy_if(columns_.begin(), columns_.end(), std::back_inserter(open),
                 [&](const column& each) { return roles_[each.number] == role::open; });
    const std::vector<column> found = match_by_name(wanted, open);
    for (const column& each : std::span(found).last(std::min(optional, found.size()))) {
      if (profiles_[each.number].kind == column_kind::empty) return false;
    }
    choice_.schema.features = found;
    for (const column& feature : choice_.schema.features) roles_[feature.number] = role::feature;
    return !choice_.schema.features.empty();
  }

  template <class Test>
  std::optional<std::size_t> last_open(Test test) const {
    for (std::size_t i = profiles_.size(); i-- > 0;) {
      if (roles_[i] == role::open && test(profiles_[i])) return i;
    }
    return std::nullopt;
  }

  void guess_label() {
    using profile = const column_profile&;
    auto found =
        last_open([](profile p) { return is_label_name(p.name) && p.kind != column_kind::empty; });
    if (!found) found = last_open([](profile p) { return p.kind == column_kind::nominal; });
    if (!found) found = last_open([](profile p) { return p.kind == column_kind::text; });
    if (!found) return;
    set_label(*found);
    label_is_last_text_ = !is_label_name(profiles_[*found].name);
    if (label_is_last_text_ && profiles_[*found].identifies) {
      warn(*found, "is the label, but looks like an identifier. --label chooses another, or none.");
    }
  }

  void take_numeric_columns() {
    for (const column& each : columns_) {
      const column_profile& profile = profiles_[each.number];
      const bool open = roles_[each.number] == role::open;
      if (open && profile.kind == column_kind::numbers) {
        roles_[each.number] = role::feature;
        choice_.schema.features.push_back(each);
        if (profile.identifies || is_identifier_name(each.name)) {
          warn(each.number, fmt::format("is a feature, but looks like an identifier. "
                                        "--ignore {} leaves it out.",
                                        each.number));
        }
      } else if (open || (roles_[each.number] == role::label && label_is_last_text_)) {
        if (profile.guessed) choice_.presumed_not_numeric.push_back(each);
        if (profile.kind == column_kind::empty && !each.name.empty()) {
          warn(each.number, "is empty, and is left out.");
        }
        if (profile.guessed && is_formatted_number(profile.first_text)) {
          warn(each.number, fmt::format("is not a feature, since {} is text. To use it, save it as "
                                        "plain numbers.",
                                        in_quotes(profile.first_text)));
        }
      }
    }
  }

  void warn(std::size_t number, std::string_view message) {
    choice_.schema.warnings.push_back(
        fmt::format("{}: {} {}", choice_.schema.source, shown(columns_[number]), message));
  }

  std::span<const column_profile> profiles_;
  std::vector<column> columns_;
  std::vector<role> roles_;
  bool label_is_last_text_ = false;
  column_choice choice_;
};

}  // namespace

bool is_label_name(std::string_view name) {
  const std::string lower = folded(name);
  return lower == "class" || lower == "label";
}

column_choice choose_columns(const std::string& source, std::span<const column_profile> columns,
                             const table_options& options) {
  return chooser(source, columns).choose(options);
}

}  // namespace app
