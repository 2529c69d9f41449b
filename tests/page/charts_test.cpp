// The figures of one run.
#include <set>

#include "tests/page/page.hpp"

namespace kerngauge::test {
namespace {

using testing::Contains;
using testing::EndsWith;

TEST_P(Page, SweepsShowRatesWithTheCeilingAndTheIdealLine) {
  // One thread does 1000 items a second, two do 1500, and the ceiling is 4000 for each thread.
  Json::Array rows;
  for (const int size : {64, 256}) {
    for (const auto& [threads, rate] : {std::pair(1, 1000.0), std::pair(2, 1500.0)}) {
      rows.push_back(own_row(fmt::format("w/v/cpu/n:{}/threads:{}/steady", size, threads),
                             size / rate, size, rate / (4000 * threads)));
    }
  }
  open(write("run.json", own_run(rows)));
  const std::string by_threads = "section:nth-of-type(1) figure:first-child ",
                    by_size = "section:nth-of-type(2) figure:first-child ";
  EXPECT_THAT(texts(by_threads + ".legend span"), ElementsAre(" v cpu", " ideal", " ceiling"));
  EXPECT_THAT(texts(by_threads + "title"),
              ElementsAre(EndsWith(": 1 kitems/s, 25% of the ceiling"),
                          EndsWith(": 1.5 kitems/s, 19% of the ceiling, speed-up 1.5×"),
                          "ceiling: 4 kitems/s", "ceiling: 8 kitems/s"));
  // Both double, so they are equally steep.
  const Words rises =
      map_elements(by_threads + "polyline:is(.ideal, .ceiling)", "each.getBBox().height");
  EXPECT_NEAR(std::stod(rises.at(0)), std::stod(rises.at(1)), 0.3);
  EXPECT_THAT(texts(by_size + "title"), ElementsAre(HasSubstr("n:64/threads:1/steady: 1 kitems/s"),
                                                    HasSubstr("n:256/threads:1/steady: 1 kitems/s"),
                                                    "ceiling: 4 kitems/s", "ceiling: 4 kitems/s"));
}

TEST_P(Page, AVariantKeepsOneColourOfItsOwn) {
  constexpr int variants = 14;  // More than the palette has.
  Json::Array rows;
  for (int variant = 0; variant < variants; ++variant) {
    // The later ones lack some cases, so their places differ from chart to chart.
    for (const char* rest : {"n:64/threads:1", "n:256/threads:1", "n:64/threads:2"}) {
      if (variant % 3 != 0 || !std::string_view(rest).ends_with('2'))
        rows.push_back(own_row(fmt::format("w/v{}/cpu/{}/steady", variant, rest), 1 + variant, 64));
    }
  }
  open(write("run.json", own_run(rows)));
  std::set<std::string> pairs, colours;
  for (const char* words : {"", "v13"}) {
    filter(words);
    const std::string colour = "getComputedStyle(each).color";
    const Words of_bars =
        map_elements(".bar", "each.previousSibling.textContent.split(' ')[0] + ' ' + " + colour);
    const Words of_points =
        map_elements(".plot .point", "each.textContent.split('/')[1] + ' ' + " + colour);
    EXPECT_FALSE(of_points.empty());
    pairs.insert(of_bars.begin(), of_bars.end());
    pairs.insert(of_points.begin(), of_points.end());
  }
  for (const std::string& pair : pairs) colours.insert(pair.substr(pair.find(' ')));
  EXPECT_THAT(pairs, testing::SizeIs(variants));
  EXPECT_THAT(colours, testing::SizeIs(variants));
}

TEST_P(Page, ScalesByRatesWhereTheWorkDiffers) {
  open(write("run.json", own_run({own_row("peak/a/cpu/what:f32/threads:1/steady", 0.66, 1),
                                  own_row("peak/a/cpu/what:f32/threads:2/steady", 1, 2),
                                  own_row("peak/b/cpu/what:f32/threads:1/steady", 1, 2)})));
  EXPECT_THAT(texts("svg title"), Contains(EndsWith("speed-up 1.32×")));
  EXPECT_THAT(texts(".bars .number"), ElementsAre(EndsWith("1.32×"), EndsWith(" 1×")));
}

}  // namespace
}  // namespace kerngauge::test
