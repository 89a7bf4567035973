#include "sys/relocation.hpp"

#include <gtest/gtest.h>

namespace handoff::sys {
namespace {

TEST(Relocation, MovesWholeNamesOnceAndTheInnerFolderFirst) {
  Relocation moves;
  moves.add("/no/shop", "/no/shop/cache/tree");
  moves.add("/no/shop/.venv/", "/no/copy");
  moves.add("/", "/never");
  EXPECT_EQ(moves.of("#!/no/shop/.venv/bin/python"), "#!/no/copy/bin/python");
  EXPECT_EQ(moves.of("['/no/shop', '/no/shop/a']"),
            "['/no/shop/cache/tree', '/no/shop/cache/tree/a']");
  for (const std::string other : {"/no/shop-2", "/no/shopping", "/old/no/shop", "/"})
    EXPECT_EQ(moves.of(other), other);
  Environment env{{"PATH", ":/no/shop/.venv/bin::/bin:"}, {"EMPTY", ""}};
  moves.apply_to(env);
  EXPECT_EQ(env, (Environment{{"PATH", ":/no/copy/bin::/bin:"}, {"EMPTY", ""}}));
}

TEST(Relocation, MovesPathsAndNothingThatLooksLikeOne) {
  Relocation relocation;
  relocation.add("/shop", "/copy");
  relocation.add("/shop/large", "/shop/large");
  for (const auto& [text, moved] : Environment{{"/shop:/shop/lib", "/copy:/copy/lib"},
                                               {"-I/shop/a -L /shop", "-I/copy/a -L /copy"},
                                               {"--root='/shop'", "--root='/copy'"},
                                               {"#!/shop/python", "#!/copy/python"},
                                               {"file:///shop/a", "file:///copy/a"},
                                               {"sqlite:////shop/db", "sqlite:////copy/db"}})
    EXPECT_EQ(relocation.of(text), moved);
  for (const char* text : {"http://shop:8000/v1", "amqp://shop:guest@mq", "https://host/shop",
                           "/shopping", "lib/shop", "/a/-b/shop", "/shop/large/a", "/", "",
                           "$(pwd)/shop", "\"$A\"/shop", "${A}/shop", "*/shop"})
    EXPECT_EQ(relocation.of(text), text);
}

}  // namespace
}  // namespace handoff::sys
