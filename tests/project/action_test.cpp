// The scripts of action/. The comments go to a test double of GitHub's and GitLab's REST services.
#include <mutex>

#include "support/pattern.hpp"
#include "tests/helpers/mock_service.hpp"
#include "tests/helpers/repository.hpp"

namespace kerngauge::test {
namespace {

class Comment : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (!has_program("curl") || !has_program("jq")) GTEST_SKIP() << "curl or jq is not installed";
  }

  /// What a GET gives. A list's address is that of its first page.
  void offer(const std::string& target, const std::string& body) {
    const std::scoped_lock lock(mutex_);
    pages_[target] = body;
  }
  /// Adds a comment that someone else has written.
  void add_comment(const std::string& body) {
    const std::scoped_lock lock(mutex_);
    comments_.emplace_back(Json::Object{{"id", comments_.size()}, {"body", body}});
  }
  Words writes() {
    const std::scoped_lock lock(mutex_);
    return writes_;
  }
  std::string last_body() {
    const std::scoped_lock lock(mutex_);
    return comments_.empty() ? "" : comments_.back()["body"].text();
  }

  Outcome comment(const std::string& arguments, const std::string& token = "secret") {
    return execute(
        fmt::format("env no_proxy=127.0.0.1 COMMENT_TOKEN={0} GITHUB_API_URL={1} CI_API_V4_URL={1} "
                    "CI_PROJECT_ID=1 "
                    "GITHUB_REPOSITORY=team/app GITHUB_EVENT_PATH={2} action/comment {3}",
                    token, service_.address(), path("event.json"), arguments));
  }

 private:
  MockService::Reply answer(const MockService::Request& request) {
    const std::scoped_lock lock(mutex_);
    if (request.headers.find("Authorization: Bearer secret\r") == std::string::npos) return {403};
    if (request.method == "GET") return read(request.target);
    writes_.push_back(request.method + ' ' + request.target);
    if (request.method == "POST") {
      comments_.emplace_back(
          Json::Object{{"id", comments_.size()},
                       {"author", Json::Object{{"id", 5}}},
                       {"user", Json::Object{{"login", "github-actions[bot]"}}}});
    }
    comments_.back().set("body", Json::parse(request.body)["body"]);
    return {200, "{}"};
  }

  MockService::Reply read(const std::string& target) {
    const std::size_t query = target.find("per_page=100&page=");
    const std::size_t page =
        query == std::string::npos ? 1 : std::stoul(target.substr(target.rfind('=') + 1));
    const std::string place = target.substr(0, query == std::string::npos ? query : query - 1);
    if (Pattern("/7/(comments|notes)$")(place)) {
      const auto at = [&](std::size_t pages) {
        return comments_.begin() +
               static_cast<std::ptrdiff_t>(std::min(100 * pages, comments_.size()));
      };
      return {200, Json(Json::Array(at(page - 1), at(page))).compact()};
    }
    if (!pages_.contains(place)) return {404};
    return {200, page == 1 ? pages_.at(place) : "[]"};
  }

  std::mutex mutex_;
  std::map<std::string, std::string> pages_;
  Json::Array comments_;
  Words writes_;
  MockService service_{[this](const MockService::Request& request) { return answer(request); }};
};

TEST_F(Comment, GitHubKeepsOneOnTheForksOwnPullRequest) {
  offer(
      "/repos/team/app/pulls?state=open&head=guest%3Afix%26more",
      R"([{"number": 6, "head": {"sha": "abc", "repo": {"id": 8}}}, {"number": 7, "head": {"sha": "abc", "repo": {"id": 9}}}])");
  const auto post = [&](const std::string& commit, const std::string& verdict,
                        const std::string& token = "secret") {
    write("event.json", R"({"workflow_run": {"head_sha": ")" + commit +
                            R"(", "head_branch": "fix&more", "pull_requests": [],
                            "head_repository": {"id": 9, "owner": {"login": "guest"}}}})");
    return comment("github " + write("verdict.md", verdict), token).status;
  };
  for (int i = 0; i < 120; ++i)
    add_comment("<!-- kerngauge comment: kerngauge -->\na guest's copy of the marker");
  EXPECT_EQ(post("abc", "first"), 0);
  EXPECT_EQ(post("abc", "first"), 0);
  EXPECT_EQ(post("abc", "\"second\" $(id) `x` é"), 0);
  EXPECT_EQ(post("older", "stale"), 0);
  EXPECT_NE(post("abc", "refused", "another"), 0);
  EXPECT_THAT(writes(), ElementsAre("POST /repos/team/app/issues/7/comments",
                                    "PATCH /repos/team/app/issues/comments/120"));
  EXPECT_THAT(last_body(), HasSubstr("-->\n\"second\" $(id) `x` é\n"));
}

TEST_F(Comment, GitHubTakesTheEventOfAPullRequestToo) {
  offer("/repos/team/app/pulls?state=open&head=team%3Afix",
        R"([{"number": 7, "head": {"sha": "abc", "repo": {"id": 1}}}])");
  write(
      "event.json",
      R"({"pull_request": {"head": {"sha": "abc", "ref": "fix", "repo": {"id": 1, "owner": {"login": "team"}}}}})");
  EXPECT_EQ(comment("github " + write("verdict.md", std::string(100'000, 'x'))).status, 0);
  EXPECT_THAT(last_body().size(), AllOf(testing::Gt(60'000), testing::Lt(65'536)));
}

TEST_F(Comment, GitLabFetchesAForksVerdictAndCarriesOutNoneOfIt) {
  offer("/user", R"({"id": 5})");
  offer("/projects/1/merge_requests?state=opened", R"([{"iid": 5}, {"iid": 6}, {"iid": 7}])");
  offer("/projects/1/merge_requests/5", R"({"head_pipeline": null})");
  offer("/projects/1/merge_requests/6",
        R"({"head_pipeline": {"id": 20, "project_id": 404, "sha": "hidden"}})");
  offer("/projects/1/merge_requests/7",
        R"({"head_pipeline": {"id": 30, "project_id": 2, "sha": "abc"}})");
  offer(
      "/projects/2/pipelines/30/jobs",
      R"([{"id": 41, "name": "build", "status": "success"}, {"id": 40, "name": "the gate", "status": "failed"}])");
  for (const char* verdict : {"first", "/approve\nslower\r\n/merge\n"}) {
    offer("/projects/2/jobs/40/artifacts/kerngauge-verdict/verdict.md", verdict);
    const Outcome outcome = comment("gitlab 'the gate'");
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
  EXPECT_THAT(writes(), ElementsAre("POST /projects/1/merge_requests/7/notes",
                                    "PUT /projects/1/merge_requests/7/notes/0"));
  EXPECT_THAT(last_body(), HasSubstr("-->\n\\/approve\nslower\n\\/merge\n"));
}

using ActionGate = InRepository;

TEST_F(ActionGate, FetchesTheBaseOfAShallowMergeAndAlwaysLeavesAVerdict) {
  commit("a=10 b=10");
  git("switch --quiet --create change");
  const std::string head = commit("a=20 b=20");
  git("switch --quiet main");
  const std::string base = commit("a=10 b=10");
  git("merge --quiet --no-edit change");
  git("clone --quiet --depth 1 " + shell_word("file://" + path("my repo")) + " ../job");
  const auto gate = [&](const std::string& build) {
    return execute(fmt::format(
        R"({}PATH={}:{} GATE_HEAD={} GATE_RUN='sh {{build}}/bench' GATE_BUILD='{}' GATE_ARGUMENTS="'^(a|x y)$' --no-functions" {} {})",
        in("job"), built("bin"), shell_word(std::getenv("PATH")), head, build,
        shell_word(fs::absolute("action/gate")), path("out")));
  };
  const Outcome outcome = gate("sh build.sh {build}");
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_EQ(verdicts(read_json("out/verdict.json")), "a:slower");
  EXPECT_EQ(read_json("out/verdict.json")["base_commit"].text(), base);
  EXPECT_EQ(gate("false").status, 2);
  EXPECT_THAT(read_file(path("out/verdict.md")), HasSubstr("no verdict"));
}

}  // namespace
}  // namespace kerngauge::test
