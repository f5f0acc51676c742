#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace polyglow {

std::string built(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(90);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Process::Process(const Arguments& command, const Environment& environment) {
  Arguments words{"env", "-u", "OPENCL_LAYERS"};
  for (const auto& [name, value] : environment) words.emplace_back(name).append("=").append(value);
  words = words + command;
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (logs_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (logs_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&id_, "env", &files, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), command.front());
}

Process::~Process() {
  if (id_ == 0) return;
  signal(SIGTERM);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (id_ != 0) kill(id_, number);
}

Exit Process::wait() {
  int status = 0;
  rusage usage{};
  wait4(id_, &status, 0, &usage);
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(), err(),
          static_cast<std::size_t>(usage.ru_maxrss) * 1024};
}

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Exit run_polyglow(const Arguments& arguments, const Environment& environment) {
  return Process(Arguments{built("polyglow")} + arguments, environment).wait();
}

XServer::XServer() {
  if (const char* given = std::getenv("POLYGLOW_TEST_DISPLAY")) {
    display_ = given;
    return;
  }
  server_ = std::make_unique<Process>(
      Arguments{"Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"});
  if (!eventually([&] { return server_->out().ends_with('\n'); })) {
    throw std::runtime_error("Xvfb did not start: " + server_->err());
  }
  display_ = ':' + std::to_string(std::stoi(server_->out()));
}

Environment XServer::with(Environment environment) const {
  environment["DISPLAY"] = display_;
  return environment;
}

}  // namespace polyglow
