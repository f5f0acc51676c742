#pragma once

#include "app/bench/results/comparison.hpp"
#include "app/bench/results/summary.hpp"
#include "app/ui/bench/card_gallery.hpp"

namespace polyglow {

/// A benchmark that the user asks for.
struct BenchRequest {
  bool quick = false;
  int sustain_seconds = 0;  ///< If it is above 0, only the case `sustain` runs.
};

/// The results screen: the history and the references in a list, beside the chosen results or a comparison.
class ResultsView {
 public:
  /// It shows the results of the folder `chosen`, or else the newest. `notice` says how a benchmark ended.
  ResultsView(std::vector<PastResults> history, const std::filesystem::path& chosen, std::string notice);

  void draw(Interface& ui, glm::dvec2 window, bool may_start);
  /// Compares a card, a results file or a folder with the chosen results.
  void add_file(const std::filesystem::path& path);
  /// Leaves an enlarged card or a comparison, or else the screen.
  void go_back();

  [[nodiscard]] bool closed() const { return closed_; }
  std::optional<BenchRequest> take_request() { return std::exchange(request_, std::nullopt); }
  /// Returns whether the next frame will differ even with no input.
  [[nodiscard]] bool changing() const { return changing_; }
  /// Returns "results", "comparison" or "card".
  [[nodiscard]] std::string_view page() const {
    return gallery_ && gallery_->enlarged() ? "card" : comparison_ ? "comparison" : "results";
  }
  /// Returns the page's contents as text, which is what Copy gives.
  [[nodiscard]] std::string page_text() const;
  [[nodiscard]] const std::string& notice() const { return notice_; }

 private:
  enum class Origin : std::uint8_t { history, file, reference };
  struct Entry {
    PastResults past;
    Origin origin;
    BenchSummary summary;
  };

  void add_entry(PastResults past, Origin origin);
  void choose(std::size_t entry);
  void forget_chosen();
  void compare_with(std::size_t entry);
  void draw_controls(Interface& ui, bool may_start);
  void draw_list(Interface& ui, Origin origin, const char* title);
  void draw_page(Interface& ui);
  void draw_page_buttons(Interface& ui);

  std::vector<StoredResults> references_ = reference_results();
  std::vector<Entry> entries_;
  std::optional<std::size_t> chosen_;
  std::optional<std::size_t>
      clicked_;  ///< It is chosen in the next frame, when its cards are no longer in use.
  std::optional<CardGallery> gallery_;
  std::optional<Comparison> comparison_;
  Texture cover_ = embedded_texture("card");
  std::string notice_;
  std::size_t sustain_length_ = 1;
  std::optional<BenchRequest> request_;
  float score_height_ = 0;  ///< The height that the score and its buttons had in the last frame.
  bool forgetting_ = false;
  bool copied_ = false;
  bool closed_ = false;
  bool changing_ = false;
};

}  // namespace polyglow
