#include "app/ui/window/messages.hpp"

#include <utility>

#include "compute/settings/window_spelling.hpp"
#include "platform/console.hpp"

namespace polyglow {

void Messages::inform(std::string notice) {
  set_notice(std::move(notice));
  error_.clear();
}

void Messages::set_notice(std::string notice) {
  notice_ = std::move(notice);
  since_notice_ = {};
}

void Messages::warn(const std::string& error) {
  error_ = spell_for_window(error);
  notice_.clear();
  print_message("warning: {}\n", error_);
}

void Messages::expire() {
  constexpr double notice_seconds = 6;
  if (since_notice_.seconds() > notice_seconds) notice_.clear();
}

}  // namespace polyglow
