#include <gmock/gmock.h>

#include "core/inert.hpp"
#include "core/secrets.hpp"
#include "sys/encoding.hpp"
#include "sys/json.hpp"

namespace handoff {
namespace {

using namespace std::string_literals;

const std::string made_up = "tok-4f1c9a7e52d0b863aa71";

std::string masked_by(const std::string& name, const std::string& value, const std::string& text) {
  Secrets secrets;
  secrets.learn(name, value);
  return secrets.mask(text);
}

TEST(Secrets, AreKnownByTheNameOfTheirVariable) {
  for (const std::string name : {"SHOP_TOKEN", "PGPASSWORD", "apiKey", "AWS_SECRET_ACCESS_KEY",
                                 "DB_PASS", "npm_config__authToken", "SIGNING_KEY_2"})
    EXPECT_EQ(masked_by(name, made_up, "a " + made_up + "."), "a [secret " + name + "].");
  for (const char* name : {"GIT_AUTHOR_NAME", "PWD", "CACHE_KEY", "KEYBOARD", "TOKEN_TYPE"})
    EXPECT_EQ(masked_by(name, made_up, made_up), made_up) << name;
}

TEST(Secrets, LeaveOrdinaryValuesReadable) {
  for (const char* value : {"true", "1234", "postgres", "/run/secrets/shop", "keys/shop.pem",
                            "https://example.invalid/oauth/token"})
    EXPECT_EQ(masked_by("SHOP_TOKEN", value, value), value);
  const std::string text = "integration-test of the shop";
  EXPECT_EQ(masked_by("SHOP_TOKEN", "my-integration-test-secret", text), text);
}

TEST(Secrets, AreFoundInsideAddresses) {
  EXPECT_EQ(
      masked_by("DB", "postgres://ann:p%40ss-9x7q2@db/shop", "ann:p%40ss-9x7q2@db p@ss-9x7q2"),
      "ann:[secret DB]@db [secret DB]");
  EXPECT_EQ(masked_by("DB", "redis://annie:x9q@db", "//annie:x9q@db x9q"), "//[secret DB]@db x9q");
  EXPECT_EQ(masked_by("DB", "Host=db;Password=" + made_up + ";", made_up), "[secret DB]");
  EXPECT_EQ(masked_by("API", "https://a.invalid/?token=" + made_up, made_up), "[secret API]");
}

TEST(Secrets, AreMaskedOnBothSidesOfACut) {
  EXPECT_EQ(masked_by("KEY", made_up, head("is " + made_up, 10)), "is [secret KEY] [...]");
  EXPECT_EQ(masked_by("KEY", made_up, tail(made_up + "!", 8)), "[...] [secret KEY]!");
  EXPECT_EQ(masked_by("KEY", made_up, "'tok-4f1c...863aa71'"), "'[secret KEY]...[secret KEY]'");
  EXPECT_EQ(masked_by("KEY", made_up, made_up.substr(5, 14)), "[secret KEY]");
}

TEST(Secrets, AreReadFromEachFormOfAnEnvFile) {
  Secrets secrets;
  secrets.learn_file(
      "export A_KEY=\"first value\"\r\nB_KEY = 'second#value' # why\nC_KEY=third-value # why\r\n"
      "# D_KEY=fourth-value\nE_KEY=\"fifth\nvalue\"\nSHOP=Zk3q9XbT71mWp0Lc84Rv\nNAME=corner-shop");
  EXPECT_EQ(secrets.mask("first value,second#value,third-value,fourth-value,fifth\nvalue,"
                         "Zk3q9XbT71mWp0Lc84Rv,corner-shop"),
            "[secret A_KEY],[secret B_KEY],[secret C_KEY],[secret D_KEY],[secret E_KEY],"
            "[secret SHOP],corner-shop");
  for (const char* path : {".env", "web/.env.local", "prod.env"}) EXPECT_TRUE(is_env_file(path));
  for (const char* path : {".env.example", "env.py", ".env/a"}) EXPECT_FALSE(is_env_file(path));
}

TEST(Secrets, LeaveARemotesAddress) {
  EXPECT_EQ(without_password("https://ann:a/b@c@host/shop.git"), "https://host/shop.git");
  EXPECT_EQ(without_password("https://" + made_up + "@host/a@b"), "https://host/a@b");
  EXPECT_EQ(without_password("ssh://git:pw@host/shop"), "ssh://git@host/shop");
  for (const char* address : {"git@host:shop.git", "https://host:8443/a@b", "../shop"})
    EXPECT_EQ(without_password(address), address);
}

TEST(InertText, HasNothingThatATerminalObeys) {
  EXPECT_EQ(printable("a\xC2\x9B\xE2\x80\xAE\xE2\x81\xA6 é✓"), R"(a\u009b\u202e\u2066 é✓)");
  EXPECT_EQ(printable("\x9B \xC0\x9B \xE2\x80"), "\uFFFD \uFFFD\uFFFD \uFFFD\uFFFD");
}

TEST(InertText, HasNothingThatAJobsLogObeys) {
  EXPECT_EQ(inert_in_logs("::error::a\n \u00A0::stop-commands::b\nx.py::c"),
            "\\::error::a\n \u00A0\\::stop-commands::b\nx.py::c");
  EXPECT_EQ(inert_in_logs("a ###[error] ##vso[b] section_start:1:c ## d[0]"),
            R"(a ###\[error] ##vso\[b] section_start\:1:c ## d[0])");
}

TEST(InertText, KeepsTheValueOfJson) {
  const Json value{{"text", "##[error] \xC2\x9B \x7F \U000E0041 é"}};
  const std::string text = inert_json(dump(value));
  EXPECT_EQ(text, R"({"text":"##\u005berror] \u009b \u007f \udb40\udc41 é"})");
  EXPECT_EQ(parse_object(text), value);
}

TEST(Encoding, FollowsTheByteOrderMark) {
  for (const auto& bytes :
       {"é\r\n"s, "\xEF\xBB\xBFé\r"s, "\xFF\xFE\xE9\0\n\0"s, "\xFE\xFF\0\xE9\0\n"s})
    EXPECT_EQ(sys::decode_text(bytes), "é\n");
  EXPECT_EQ(sys::decode_text(""), "");
  EXPECT_EQ(sys::decode_text("a\0b\0"s), std::nullopt);
}

}  // namespace
}  // namespace handoff
