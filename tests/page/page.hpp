// The page of `report`, in a real browser. Each test runs in Chromium and in Firefox.
#pragma once

#include <functional>

#include "tests/helpers/made_runs.hpp"
#include "tests/page/browser.hpp"

namespace kerngauge::test {

inline constexpr const char* hostile =
    R"(</script><img id=evil src="x.png" onerror=alert(1)><!--'"&amp;DATA_GOES_HERE)";
inline constexpr int phone_width = 390, desktop_width = 1280;

/// The parameter is "chromium" or "firefox". The tests share that browser, as it is slow to start.
class Page : public InFolder, public testing::WithParamInterface<std::string> {
 public:
  static void TearDownTestSuite();

 protected:
  void SetUp() override;
  /// Goes through every view with every row open.
  void TearDown() override;

  static Browser& browser();
  /// Takes the arguments of `report`.
  void open(const std::string& arguments, const std::string& fragment = "");
  static void set_width(int width);
  /// Waits until the JavaScript expression is true, and the page has been drawn since.
  static void wait_until(const std::string& condition);

  /// The value of `expression` for `each` element that the selector finds.
  static Words map_elements(const std::string& selector, const std::string& expression);
  static Words texts(const std::string& selector) {
    return map_elements(selector, "each.textContent");
  }
  /// The texts in a table's column, which counts from 1.
  static Words column(const std::string& table, int number = 1);
  static void click(const std::string& selector);
  static void focus(const std::string& selector);
  /// Types over what the filter holds.
  static void filter(const std::string& words);

  /// Twelve nodes of thirty cases. `odd` may change node 3, which takes 25% longer.
  void open_fleet(const std::function<void(Times&, Json&)>& odd = [](Times&, Json&) {});
  /// Runs of the cases, which take 1 ms with 1% of noise until `change` alters them.
  void open_runs(int count, const Words& names, const std::function<void(int run, Times&)>& change,
                 int repetitions = 1);

 private:
  int pages_ = 0;
};

/// A row of one of our own cases, which does `items` in `seconds`.
Json own_row(const std::string& name, double seconds, double items, double ceiling_share = 0);
/// The text of a result file of ours.
std::string own_run(const Json::Array& rows);

}  // namespace kerngauge::test
