#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "softsim/core/error.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/core/parallel.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

TEST(Hash, MatchesThePublishedFnvValue) {
  Fnv1a hash;
  for (const char letter : std::string_view("foobar")) hash.add_byte(static_cast<std::uint8_t>(letter));
  EXPECT_EQ(hash_text(hash.value()), "85944171f73967e8");
}

TEST(Text, PrintableEscapesControlCodesAndBrokenBytes) {
  EXPECT_EQ(printable("größe"), "größe");
  EXPECT_EQ(printable("a\x1b[2J\n"), "a\\x1b[2J\\x0a");
  EXPECT_EQ(printable("gr\xF6"), "gr\\xf6");
}

TEST(Text, NumbersMustFillTheirText) {
  EXPECT_EQ(parse_number("+1.5e3"), 1500);
  EXPECT_EQ(parse_number("-0,25", ','), -0.25);
  for (const char* text : {"", "1.5 m", "+-1", "0x10", "1,5", "."}) EXPECT_FALSE(parse_number(text)) << text;
}

TEST(Text, OnlyANearNameIsSuggested) {
  const std::vector<std::string> keys{"k", "c", "clamp_units", "follow"};
  EXPECT_TRUE(suggest("folow", keys).starts_with("Did you mean \"follow\"?"));
  EXPECT_TRUE(suggest("clamp", keys).starts_with("Did you mean \"clamp_units\"?"));
  EXPECT_EQ(suggest("x", keys), "Choose from: k, c, clamp_units, follow");
}

TEST(Parallel, EachItemIsDoneOnce) {
  std::vector<std::atomic<int>> done(1000);
  parallel_for(done.size(), 7, [&](std::size_t item) { ++done[item]; });
  EXPECT_TRUE(std::ranges::all_of(done, [](const std::atomic<int>& count) { return count == 1; }));
}

TEST(Parallel, AnErrorOnAnyThreadReachesTheCaller) {
  const auto fail_late = [](std::size_t item) {
    if (item == 900) throw Error("", "failed");
  };
  EXPECT_THROW(parallel_for(1000, 4, fail_late), Error);
}

}  // namespace
}  // namespace softsim
