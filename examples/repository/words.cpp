#include "words.hpp"

static bool is_gap(char c) { return c == ' '; }

std::size_t count_words(const char* text) {
  std::size_t words = 0;
  for (bool after_gap = true; *text != '\0'; ++text) {
    if (after_gap && !is_gap(*text)) ++words;
    after_gap = is_gap(*text);
  }
  return words;
}

std::size_t count_lines(const char* text) {
  std::size_t lines = 0;
  for (; *text != '\0'; ++text) {
    if (*text == '\n') ++lines;
  }
  return lines;
}
