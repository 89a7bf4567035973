"""The same small shop in each language: `bill` uses `prices`.

Each has something that a careless stub would break: code that runs while it loads, an import that
only a body uses, a test inside a source file.
"""

from frameworks import BRIEF_JVM, pom

JAVASCRIPT_TESTS = """
    const early = title();
    test("footer", () => { expect(early + footer()).toBe("BillThanks"); });
    test("price", () => { expect(price("tea")).toBe(350); });
    test("total", () => { expect(total(["tea", "tea"])).toBe(700); });
    """

CMAKE = """
    cmake_minimum_required(VERSION 3.21)
    project(shop {language})
    enable_testing()
    add_compile_options(-Wall -Wextra -Werror)
    add_library(shop src/prices.{ending} src/bill.{ending})
    target_include_directories(shop PUBLIC include)
    """

SHOPS = {
    "go": {
        "go.mod": "module example.com/shop\n\ngo 1.20\n",
        "prices/prices.go": """
            package prices

            import "strings"

            var table = load()

            func load() map[string]int { return map[string]int{"tea": 350} }

            // Price is in cents.
            func Price(name string) int {
                return table[strings.ToLower(name)]
            }
            """,
        "bill/bill.go": """
            package bill

            import p "example.com/shop/prices"

            func Footer() string { return "Thanks" }

            // Price has the name of what it calls.
            func Price(name string) int { return p.Price(name) }

            func Total(names []string) (sum int) {
                for _, name := range names {
                    sum += Price(name)
                }
                return
            }
            """,
        "prices/prices_test.go": 'package prices\nimport "testing"\nfunc TestPrice(t *testing.T) { if Price("tea") != 350 { t.Fatal() } }\n',
        "bill/bill_test.go": """
            package bill

            import "testing"

            func TestFooter(t *testing.T) { if Footer() != "Thanks" { t.Fatal() } }
            func TestTotal(t *testing.T) {
                t.Run("two", func(t *testing.T) { if Total([]string{"tea", "tea"}) != 700 { t.Fatal() } })
            }
            """,
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
        "src/lib.rs": "#![deny(warnings)]\npub mod bill;\npub mod prices;\n",
        "src/prices.rs": """
            const fn cents(euros: u32) -> u32 { euros * 100 + 50 }
            const TEA: u32 = cents(3);

            /// Price is in cents.
            pub fn price(name: &str) -> u32 {
                if name == "tea" { TEA } else { 0 }
            }

            #[cfg(test)]
            mod tests {
                fn tea() -> u32 { super::price("tea") }
                #[test]
                fn price() { assert_eq!(tea(), 350); }
            }
            """,
        "src/bill.rs": """
            use crate::prices::price;

            pub fn footer() -> impl std::fmt::Display { "Thanks" }
            pub fn total(names: &[&str]) -> u32 { names.iter().map(|name| price(name)).sum() }

            #[test]
            fn test_footer() { assert_eq!(footer().to_string(), "Thanks"); }
            #[test]
            fn test_total() { assert_eq!(total(&["tea", "tea"]), 700); }
            """,
    },
    "typescript": {
        "package.json": '{"devDependencies": {"vitest": "*"}}',
        ".gitignore": "node_modules\n",
        "src/index.ts": 'export * from "./prices";\nexport * from "./bill.js";\n',
        "src/prices.ts": """
            const load = (): Record<string, number> => ({ tea: 350 });
            const table = load();

            /** Price is in cents. */
            export const price = (name: string) => table[name];
            """,
        "src/bill.ts": """
            import { price } from "./index";

            export function title() { return "Bill"; }
            export function footer() { return "Thanks"; }
            export function total(names: string[]): number {
              return names.map((name) => price(name)).reduce((a, b) => a + b, 0);
            }
            """,
        "src/shop.test.ts": 'import { expect, test } from "vitest";\n'
        'import { footer, price, title, total } from "./index";\n' + JAVASCRIPT_TESTS,
    },
    "javascript": {
        "package.json": '{"devDependencies": {"jest": "*"}}',
        ".gitignore": "node_modules\n",
        "prices.js": "/** Price is in cents. */\nexports.price = function (name) { return { tea: 350 }[name]; };\n",
        "bill.js": """
            const { price } = require("./prices");

            function footer() { return "Thanks"; }
            class Unbuilt { text = footer(); }
            if (require.main === module) footer();
            module.exports = {
              title() { return "Bill"; },
              footer,
              total(names) { return names.map(price).reduce((a, b) => a + b); },
            };
            """,
        "shop.test.js": 'const { price } = require("./prices");\n'
        'const { footer, title, total } = require("./bill");\n' + JAVASCRIPT_TESTS,
    },
    "c++": {
        "CMakeLists.txt": CMAKE.format(language="CXX", ending="cpp")
        + """find_package(GTest REQUIRED)
    add_executable(tests tests/shop_test.cpp)
    target_link_libraries(tests shop GTest::gtest_main)
    add_test(NAME tests COMMAND tests)
    """,
        "include/shop/prices.h": """
            #pragma once
            constexpr int cents(int euros) { return euros * 100 + 50; }
            static_assert(cents(1) == 150, "");
            /// Price is in cents.
            int price(char name) noexcept;
            """,
        "include/shop/bill.h": """
            #pragma once
            #define API
            class API Bill {
             public:
              auto footer() const { return 'T'; }
              int total(const char* names) const;
            };
            """,
        "src/prices.cpp": """
            #include "shop/prices.h"
            static int load() { return cents(3); }
            static const int tea = load();
            int price(char name) noexcept { return name == 't' ? tea : 0; }
            """,
        "src/bill.cpp": """
            #include "shop/bill.h"
            #include "shop/prices.h"
            int Bill::total(const char* names) const {
              return *names == 0 ? 0 : price(*names) + total(names + 1);
            }
            """,
        "tests/shop_test.cpp": """
            #include <gtest/gtest.h>
            #include "shop/bill.h"
            #include "shop/prices.h"
            TEST(Shop, Footer) { EXPECT_EQ(Bill().footer(), 'T'); }
            TEST(Shop, Price) { EXPECT_EQ(price('t'), 350); }
            TEST(Shop, Total) { EXPECT_EQ(Bill().total("tt"), 700); }
            """,
    },
    "c": {
        "CMakeLists.txt": CMAKE.format(language="C", ending="c")
        + """add_executable(tests tests/main.c)
    target_link_libraries(tests shop)
    foreach(name footer price total)
      add_test(NAME ${name} COMMAND tests ${name})
    endforeach()
    """,
        "include/shop.h": "int price(char name);\nint footer(void);\nint total(const char* names);\n",
        "src/prices.c": '#include "shop.h"\n/* Price is in cents. */\nint price(char name) { return name == 116 ? 350 : 0; }\n',
        "src/bill.c": """
            int price(char name);
            int footer(void) { return 1; }
            int total(const char* names)
            {
              int sum = 0;
              while (*names) sum += price(*names++);
              return sum;
            }
            """,
        "tests/main.c": """
            #include "shop.h"
            int main(int count, char** words) {
              char test = words[count - 1][0];
              return !(test == 'f' ? footer() : test == 'p' ? price('t') == 350 : total("tt") == 700);
            }
            """,
    },
    "java": {
        "pom.xml": pom("shop"),
        ".mvn/jvm.config": BRIEF_JVM,
        ".gitignore": "target\n",
        "src/main/java/shop/prices/Prices.java": """
            package shop.prices;

            public class Prices {
                private static final int TEA = load();
                private static int load() { return 350; }

                /** Price is in cents. */
                public static int price(String name) {
                    return name.equals("tea") ? TEA : 0;
                }
            }
            """,
        "src/main/java/shop/bill/Bill.java": """
            package shop.bill;

            import shop.prices.Prices;

            public class Bill extends Exception {
                private final String name;
                public Bill(String name) { super(name); this.name = name; }
                public static String footer() { return "Thanks"; }
                public int total() { return 2 * Prices.price(name); }
            }
            """,
        "src/test/java/shop/ShopTest.java": """
            package shop;

            import static org.junit.jupiter.api.Assertions.assertEquals;
            import org.junit.jupiter.api.Test;

            class ShopTest {
                @Test void footer() { assertEquals("Thanks", shop.bill.Bill.footer()); }
                @Test void price() { assertEquals(350, shop.prices.Prices.price("tea")); }
                @Test void total() { assertEquals(700, new shop.bill.Bill("tea").total()); }
            }
            """,
    },
}
