#include "app/ui/bench/results_view.hpp"

#include <fmt/format.h>

#include "app/ui/bench/result_pages.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "compute/model/input_error.hpp"
#include "platform/subprocess.hpp"

namespace polyglow {

ResultsView::ResultsView(std::vector<PastResults> history, const std::filesystem::path& chosen,
                         std::string notice) {
  for (PastResults& past : history) {
    if (chosen.empty() ? entries_.empty() : past.folder.filename() == chosen.filename())
      chosen_ = entries_.size();
    add_entry(std::move(past), Origin::history);
  }
  for (const StoredResults& reference : references_) add_entry({reference, {}}, Origin::reference);
  if (chosen_) choose(*chosen_);
  notice_ = std::move(notice);
}

void ResultsView::add_entry(PastResults past, Origin origin) {
  BenchSummary summary = summarise(past.results, references_);
  // A reference is in the ranking already.
  if (origin == Origin::reference)
    std::erase_if(summary.ranking, [&](const BenchSummary::Bar& bar) {
      return bar.reference && bar.label.starts_with(past.results.hardware());
    });
  entries_.push_back({std::move(past), origin, std::move(summary)});
}

void ResultsView::choose(std::size_t entry) {
  chosen_ = entry;
  gallery_.emplace(entries_[entry].past);
  comparison_.reset();
  notice_.clear();
  copied_ = false;
}

void ResultsView::compare_with(std::size_t entry) {
  notice_.clear();
  copied_ = false;
  try {
    comparison_ = compare_results(entries_[entry].past.results, entries_[*chosen_].past.results);
  } catch (const InputError& error) {
    notice_ = fmt::format("They cannot be compared: {}.", error.what());
  }
}

void ResultsView::add_file(const std::filesystem::path& path) {
  try {
    add_entry({read_results(path), {}}, Origin::file);
    if (gallery_) gallery_->close_enlarged();
    chosen_ ? compare_with(entries_.size() - 1) : choose(entries_.size() - 1);
  } catch (const std::runtime_error& error) {
    notice_ = error.what();
  }
}

void ResultsView::go_back() {
  if (gallery_ && gallery_->enlarged()) return gallery_->close_enlarged();
  closed_ = !comparison_;
  comparison_.reset();
  copied_ = false;
}

std::string ResultsView::page_text() const {
  return comparison_ ? markdown(*comparison_) : chosen_ ? entries_[*chosen_].summary.text() : "";
}

void ResultsView::draw(Interface& ui, glm::dvec2 window, bool may_start) {
  if (std::exchange(forgetting_, false)) forget_chosen();
  if (clicked_) choose(*std::exchange(clicked_, std::nullopt));
  changing_ = false;
  if (gallery_ && gallery_->enlarged()) {
    ui.begin_panel("card", {{0, 0}, window});
    gallery_->draw_enlarged(ui);
    return ui.end_window();
  }
  const double left = std::round(std::min(19.0 * ui.em(), 0.36 * window.x));
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colours::bar);
  ui.begin_panel("history", {{0, 0}, {left, window.y}});
  ImGui::PopStyleColor();
  draw_controls(ui, may_start);
  draw_list(ui, Origin::history, "History");
  draw_list(ui, Origin::file, "Dropped files");
  draw_list(ui, Origin::reference, "References");
  ImGui::Spacing();
  faint_text("Drop anyone's card on the window to compare with it.");
  ui.end_window();

  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {1.4F * ui.em(), ui.em()});
  ui.begin_panel("results", {{left, 0}, {window.x - left, window.y}});
  ImGui::PopStyleVar();
  draw_page(ui);
  ui.end_window();
  changing_ = changing_ || clicked_ || forgetting_ || closed_ || request_;
}

void ResultsView::draw_controls(Interface& ui, bool may_start) {
  constexpr std::array<std::string_view, 4> lengths{"30-seconds", "2-minutes", "10-minutes", "30-minutes"};
  constexpr std::array seconds{30, 120, 600, 1800};
  if (ui.button("close results", "‹ Back to the simulation", "Close this screen (Esc)", ButtonKind::quiet))
    closed_ = true;
  ImGui::BeginDisabled(!may_start);
  section("Run a benchmark");
  if (ui.button("quick benchmark", "Quick",
                "Time the small cases, on each device in use and on all together"))
    request_ = {true};
  ImGui::SameLine();
  if (ui.button("full benchmark", "Full", "Time every case, which takes some minutes")) request_ = {false};
  if (ui.button("sustain", "Sustain test",
                "Keep each device, and then all together, under full load, to show throttling"))
    request_ = {false, seconds.at(sustain_length_)};
  ImGui::SameLine();
  keep_on_line(7 * ui.em());
  ImGui::SetNextItemWidth(-FLT_MIN);
  combo(ui, {"sustain length", "", "How long the sustain test loads each device"}, sustain_length_, lengths);
  ImGui::EndDisabled();
}

void ResultsView::draw_list(Interface& ui, Origin origin, const char* title) {
  const float em = ui.em();
  std::size_t number = 0;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    // A quick score and a full one cannot be compared.
    const bool other_kind = chosen_ && entry.past.results.quick != entries_[*chosen_].past.results.quick;
    if (entry.origin != origin || (origin == Origin::reference && other_kind)) continue;
    if (number == 0) section(title);
    const std::string name = fmt::format("{} {}", lower_case(title), number++);
    const glm::vec2 corner = cursor_place();
    const glm::vec2 size(room_across(), 2.9F * em);
    const bool comparable = chosen_ && index != chosen_;
    const glm::vec2 button(comparable ? 4.6F * em : 0, 1.3F * em);
    if (index == chosen_) fill_box(corner, size, colours::field, em / 4);
    // The button comes first, since ImGui gives a click to the first control under the mouse.
    const glm::vec2 button_corner = corner + size - button - em / 6;
    ImGui::SetCursorScreenPos({button_corner.x, button_corner.y});
    if (comparable && clickable_area(ui, "compare " + name, button, "Compare the chosen results with these"))
      compare_with(index);
    const bool on_button = comparable && ImGui::IsItemHovered();
    ImGui::SetCursorScreenPos({corner.x, corner.y});
    if (clickable_area(ui, name, size)) clicked_ = index;
    if (ImGui::IsItemHovered() && index != chosen_) fill_box(corner, size, colours::card, em / 4);

    const glm::vec2 start = corner + glm::vec2(0.5F, 0.3F) * em;
    const float end = text_before(start + glm::vec2(size.x - em, 0), entry.summary.figure,
                                  entry.summary.failed ? colours::faint : colours::text);
    const StoredResults& results = entry.past.results;
    text_at(start, results.hardware(), colours::text, end - start.x - em / 2);
    const FontScope minor = ui.use_font(Font::minor);
    const bool sustained = !results.cases.empty() && results.cases.front().name == "sustain";
    text_at(start + glm::vec2(0, 1.3F * em),
            fmt::format("{} · {}", sustained ? "sustain" : score_name(results.quick), results.date),
            colours::faint, size.x - button.x - 0.6F * em);
    if (comparable)
      text_before(start + glm::vec2(size.x - em, 1.3F * em), "Compare",
                  on_button ? colours::text : colours::blue);
  }
}

void ResultsView::draw_page(Interface& ui) {
  const float em = ui.em();
  if (!notice_.empty()) {
    warning_text(notice_);
    ImGui::Spacing();
  }
  if (!chosen_) {
    ui.heading(notice_.empty() ? "Benchmark results" : "Nothing was measured");
    return faint_text("Run a benchmark, or choose earlier results or a reference from the list.");
  }
  if (comparison_) {
    draw_page_buttons(ui);
    if (comparison_) draw_comparison_page(ui, *comparison_);
    return;
  }
  const Entry& entry = entries_[*chosen_];
  // The score is on a black band, with the picture at its right end if there is room.
  const glm::vec2 corner = cursor_place();
  const glm::vec2 band(room_across(), std::max(14 * em, score_height_ + 2 * em));
  const float picture = band.x > 44 * em ? std::round(14 * em * cover_.size().x / cover_.size().y) : 0;
  if (picture > 0) {
    fill_box(corner, band, IM_COL32_BLACK, em / 2);
    cover_.draw(corner + glm::vec2(band.x - picture, band.y / 2 - 7 * em), {picture, 14 * em}, em / 2);
    ImGui::SetCursorScreenPos({corner.x + 1.2F * em, corner.y + em});
    ImGui::BeginChild("score", {band.x - picture - 1.2F * em, band.y - em}, false,
                      ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoScrollbar);
  }
  draw_score(ui, entry.summary);
  ImGui::Spacing();
  draw_page_buttons(ui);
  if (picture > 0) {
    score_height_ = ImGui::GetCursorPosY();
    ImGui::EndChild();
  }
  ImGui::Spacing();
  draw_score_details(ui, entry.summary);
  draw_side_by_side(ui, entry.past.results);
  changing_ = gallery_->draw_thumbnails(ui) || gallery_->enlarged();
}

void ResultsView::draw_page_buttons(Interface& ui) {
  const std::filesystem::path& folder = entries_[*chosen_].past.folder;
  if (comparison_) {
    if (ui.button("close comparison", "‹ Back", "Go back to the chosen results (Esc)")) go_back();
    ImGui::SameLine();
  } else if (!folder.empty()) {
    if (ui.button("open folder", "Open folder",
                  ("Show summary.png and the other cards, in " + folder.string()).c_str(),
                  ButtonKind::primary)) {
      try {
        if (!std::filesystem::is_directory(folder)) throw std::runtime_error("it is no longer there");
        show_folder(folder);
      } catch (const std::runtime_error& error) {
        notice_ = fmt::format("Cannot show '{}': {}.", folder.string(), error.what());
      }
    }
    ImGui::SameLine();
  }
  if (ui.button("copy", copied_ ? "Copied" : "Copy", "Copy these results as text, to paste into a post")) {
    ImGui::SetClipboardText(page_text().c_str());
    copied_ = true;
  }
  if (comparison_ || entries_[*chosen_].origin != Origin::history) return;
  ImGui::SameLine();
  if (ui.button("forget", "Remove from history", "Its folder and its cards are not deleted",
                ButtonKind::quiet))
    forgetting_ = true;
}

void ResultsView::forget_chosen() {
  try {
    remove_from_history(entries_[*chosen_].past.folder);
  } catch (const std::runtime_error& error) {
    notice_ = error.what();
    return;
  }
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(*chosen_));
  chosen_.reset();
  gallery_.reset();
  notice_.clear();
}

}  // namespace polyglow
