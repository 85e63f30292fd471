// RUN: %expect unbounded-threads %s
#include <algorithm>
#include <atomic>
#include <future>
#include <string>
#include <thread>
#include <vector>

struct Outline { std::vector<float> points; };
Outline traceGlyph(const std::string &packed);

namespace faulty {
std::vector<Outline> traceFont(const std::vector<std::string> &glyphs)
{
  std::vector<std::future<Outline>> pending;
  pending.reserve(glyphs.size());
  for (const std::string &packed : glyphs) {
    if (packed.empty()) continue;
    pending.push_back(std::async(std::launch::async, traceGlyph, std::cref(packed))); // expect
  }

  std::vector<Outline> outlines;
  for (auto &one : pending) outlines.push_back(one.get());
  return outlines;
}
}

namespace repaired {
std::vector<Outline> traceFont(const std::vector<std::string> &glyphs)
{
  std::vector<Outline> outlines(glyphs.size());
  std::atomic<std::size_t> cursor{0};
  auto lane = [&] {
    for (std::size_t i = cursor++; i < glyphs.size(); i = cursor++) outlines[i] = traceGlyph(glyphs[i]);
  };

  const std::size_t cores = std::max(1u, std::thread::hardware_concurrency());
  const std::size_t lanes = std::min(glyphs.size(), cores);
  std::vector<std::future<void>> pending;
  for (std::size_t n = 0; n < lanes; ++n) {
    pending.push_back(std::async(std::launch::async, lane));
  }
  for (auto &one : pending) one.get();
  return outlines;
}
}
