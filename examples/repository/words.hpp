#pragma once

#include <cstddef>

std::size_t count_words(const char* text);
std::size_t count_lines(const char* text);
