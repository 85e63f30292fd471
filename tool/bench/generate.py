"""Projects for the benchmark. Each function writes one under a root and returns its build directory."""

import json
from pathlib import Path

SERVICE_HEADER = """\
#pragma once
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>
struct Record { std::string key; std::vector<int> values; };
using Table = std::map<std::string, std::shared_ptr<Record>>;
inline void put(Table &table, const std::string &key) { table[key] = std::make_shared<Record>(); }
"""

SERVICE_SOURCE = """\
#include "service.h"
struct Item@ { Record record; std::function<int()> cost; };
std::string describe@(const std::vector<Item@> &items) {
  std::vector<Item@> copy = items;
  std::ostringstream text;
  for (const Item@ &item : copy)
    text << item.record.key << item.cost();
  return text.str();
}
"""

SERVICE_FAULT = "int fetch@(std::future<int> answer) { return answer.get(); }\n"

GRAPH_HEADER = """\
#pragma once
#include <pthread.h>
#include <unistd.h>
struct Handler { virtual int handle(int depth) = 0; };
"""

GRAPH_SOURCE = """\
struct Handler@ : Handler { Handler *next; int handle(int depth) override; };
int Handler@::handle(int depth) { return depth ? next->handle(depth - 1) + step@_0(depth) : usleep(1); }
static void *serve@(void *handler) { static_cast<Handler *>(handler)->handle(9); return nullptr; }
"""

GRAPH_FAULT = "void start@() { pthread_t id; pthread_create(&id, nullptr, serve@, new Handler@); }\n"
STEPS_PER_FILE = 60


def write(root: Path, header: tuple[str, str], sources: list[str]) -> Path:
    build = root / "build"
    build.mkdir(parents=True)
    (root / header[0]).write_text(header[1])
    entries = []
    for number, text in enumerate(sources):
        path = root / f"part{number}.cpp"
        path.write_text(text.replace("@", str(number)))
        entries.append({"directory": str(build), "file": str(path), "arguments": ["c++", "-std=c++17", "-c", str(path)]})
    (build / "compile_commands.json").write_text(json.dumps(entries))
    return build


def service(root: Path, files: int) -> Path:
    """Ordinary code on the standard library, with a fault in every fifth file."""
    sources = [SERVICE_SOURCE + (SERVICE_FAULT if number % 5 == 0 else "") for number in range(files)]
    return write(root, ("service.h", SERVICE_HEADER), sources)


def call_graph(root: Path, files: int) -> Path:
    """One cycle of calls through every function, and a virtual method that every file overrides."""
    sources = []
    for number in range(files):
        names = [f"step{number}_{step}" for step in range(STEPS_PER_FILE)] + [f"step{(number + 1) % files}_0"]
        lines = ['#include "handler.h"', *(f"int {name}(int);" for name in names)]
        for name, callee in zip(names, names[1:]):
            loop = f"for (int i = 0; i < n; ++i) {{ if (i % 3 == 1) sum += {callee}(n - i); else sum -= i * n; }}"
            lines.append(f"int {name}(int n) {{ int sum = 0; {loop} return sum; }}")
        sources.append("\n".join(lines) + "\n" + GRAPH_SOURCE + (GRAPH_FAULT if number % 20 == 0 else ""))
    return write(root, ("handler.h", GRAPH_HEADER), sources)
