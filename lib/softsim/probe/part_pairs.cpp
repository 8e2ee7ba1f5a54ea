#include "softsim/probe/part_pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

using Names = std::vector<std::string>;

Names names_of(const Trajectory& side) {
  Names names(side.parts.size());
  std::ranges::transform(side.parts, names.begin(), &Trajectory::Part::name);
  return names;
}

bool is_numbered(const Names& names) {
  return std::ranges::all_of(names, [](const std::string& name) {
    return !name.empty() && name.size() < 9 && name.find_first_not_of("0123456789") == std::string::npos;
  });
}

/// Gives `names` the names in `others` that they stand for, where they are not those already.
void adopt(Names& names, const Names& others, const std::string& only, Names& warnings) {
  if (names == Names{""} && others != names) {
    if (only.empty() && others.size() > 1) {
      throw Error("", "one file names no part, and the other has several",
                  "Say which it is with --part. " + suggest("", others));
    }
    names[0] = only.empty() ? others[0] : only;
    return;
  }
  if (is_numbered(names) && !is_numbered(others) && others != Names{""}) {
    for (std::string& name : names) name = std::stoul(name) < others.size() ? others[std::stoul(name)] : name;
    warnings.emplace_back("one file numbers its parts, and they are matched in the other's order, from 0");
  }
}

/// Pairs the parts, among those left, whose keys are equal and unique.
template <typename Key>
void pair_by(const Key& key, const std::array<Names, 2>& names, std::array<std::vector<bool>, 2>& is_paired,
             Pairing& pairing) {
  std::map<std::string, std::array<std::vector<std::size_t>, 2>> by_key;
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t part = 0; part < names[side].size(); ++part) {
      if (!is_paired[side][part]) by_key[key(names[side][part])][side].push_back(part);
    }
  }
  for (const auto& [name, parts] : by_key) {
    if (parts[0].size() != 1 || parts[1].size() != 1) continue;
    is_paired[0][parts[0][0]] = is_paired[1][parts[1][0]] = true;
    pairing.pairs.push_back({names[0][parts[0][0]], parts[0][0], parts[1][0], {}});
  }
}

}  // namespace

Pairing pair_parts(const Trajectory& a, const Trajectory& b, const std::string& only) {
  Pairing pairing;
  std::array names{names_of(a), names_of(b)};
  adopt(names[0], names[1], only, pairing.warnings);
  adopt(names[1], names[0], only, pairing.warnings);
  std::array is_paired{std::vector<bool>(a.parts.size()), std::vector<bool>(b.parts.size())};
  pair_by(std::identity(), names, is_paired, pairing);
  pair_by(squash, names, is_paired, pairing);
  std::ranges::sort(pairing.pairs, {}, &PartPair::a);
  if (pairing.pairs.empty()) {
    throw Error("",
                fmt::format("the two have no part in common: one has {} where the other has {}", in_quotes(names[0][0]),
                            in_quotes(names[1][0])),
                "Give them the same names");
  }
  if (!only.empty()) {
    Names shared(pairing.pairs.size());
    std::ranges::transform(pairing.pairs, shared.begin(), &PartPair::name);
    std::erase_if(pairing.pairs, [&](const PartPair& pair) { return pair.name != only && names[1][pair.b] != only; });
    if (pairing.pairs.empty())
      throw Error("--part", "there is no part " + in_quotes(only) + " in both", suggest(only, shared));
  }
  for (std::size_t side = 0; side < 2 && only.empty(); ++side) {
    for (std::size_t part = 0; part < names[side].size(); ++part) {
      if (!is_paired[side][part]) pairing.unpaired[side].push_back(names[side][part]);
    }
  }
  for (PartPair& pair : pairing.pairs) {
    pair.words = a.parts[pair.a].words & b.parts[pair.b].words;
    if ((pair.words & ~anchor_words).none()) {
      throw Error("", "the two have no position, velocity or offset in common for " + in_quotes(pair.name),
                  "Dump one, under a name such as px, and in the same unit");
    }
  }
  return pairing;
}

}  // namespace softsim
