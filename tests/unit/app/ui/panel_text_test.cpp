#include <gmock/gmock.h>

#include "app/io/text/unicode.hpp"
#include "app/ui/files/folder_listing.hpp"
#include "app/ui/widgets/line_breaks.hpp"
#include "app/ui/widgets/wording.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

float letters_in(std::string_view text) {
  return static_cast<float>(code_points(text).size());
}

TEST(LineBreaks, KeepANumberWholeAndWithItsUnit) {
  EXPECT_EQ(with_line_breaks("within 3.5e-04, or 1,000.25", 12, letters_in), "within\n3.5e-04, or\n1,000.25");
  EXPECT_EQ(with_line_breaks("it took 12.5 ms", 13, letters_in), "it took\n12.5 ms");
  EXPECT_EQ(with_line_breaks("1.5 2.5 3.5", 8, letters_in), "1.5 2.5\n3.5");
}

TEST(LineBreaks, BreakLongWordsAtSlashesOrBetweenLettersAndKeepBlankLines) {
  EXPECT_EQ(with_line_breaks("/data/run/s.hdf5", 12, letters_in), "/data/run/\ns.hdf5");
  EXPECT_EQ(with_line_breaks("äöü", -1, letters_in), "ä\nö\nü");
  EXPECT_EQ(with_line_breaks("a\n\n  b\n", 9, letters_in), "a\n\n  b\n");
  EXPECT_EQ(shortened("Größe ändern", 6, letters_in), "Größe…");
  EXPECT_EQ(shortened("Größe", 5, letters_in), "Größe");
}

TEST(PanelText, SaysThatAnEnergyErrorIsRelative) {
  EXPECT_EQ(energy_text(-0.25, 4.7), "-0.25, relative error 470%");
  EXPECT_EQ(energy_text(-2.5e6, 1.234e-5), "-2.5e6, relative error 0.0012%");
  EXPECT_EQ(energy_text(-0.25, std::nullopt), "-0.25");
  EXPECT_EQ(percent_text(-3e-9), "-3e-7%");
}

TEST(FolderListing, HasDatesAndKnowsSnapshotsWithNoExtension) {
  const Scratch scratch;
  std::filesystem::last_write_time(scratch.write("snap_010", "xyz"),
                                   std::chrono::file_clock::from_sys(std::chrono::sys_seconds(
                                       std::chrono::sys_days(std::chrono::year(2024) / 6 / 15))));
  const FolderEntry entry = list_folder(scratch / "").at(0);
  EXPECT_THAT(entry.modified, testing::MatchesRegex("2024-06-1[45] [0-9]{2}:[0-9]{2}"));
  EXPECT_EQ(entry.bytes, 3);
  EXPECT_TRUE(passes_filter(entry, FileFilter::snapshots, "SNAP"));
  EXPECT_FALSE(passes_filter(entry, FileFilter::tables, ""));
  EXPECT_FALSE(passes_filter({"notes.pdf"}, FileFilter::snapshots, ""));
  EXPECT_TRUE(passes_filter({"runs.old", true}, FileFilter::scenes, ""));
}

}  // namespace
}  // namespace polyglow
