#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/json.hpp"
#include "tests/support/pictures.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

class Record : public testing::Test {
 protected:
  static Arguments small(const std::string& command, const std::string& input = "galaxy") {
    return Arguments{command, input, "--size", "160x90"} +
           (input == "galaxy" ? Arguments{"--count", "600"} : Arguments());
  }
  Image frame(int number) {
    return read_png(scratch / ("frames/frame_00000" + std::to_string(number) + ".png"));
  }

  static std::string probed(const std::string& path) {
    return Process({"ffprobe", "-v", "error", "-count_frames", "-show_entries",
                    "stream=width,height,r_frame_rate,nb_read_frames", "-of", "csv", "file:" + path})
        .wait()
        .out;
  }

  /// Returns an environment in whose PATH ffmpeg is this shell script.
  Environment with_ffmpeg(const std::string& script) {
    std::filesystem::permissions(scratch.write("ffmpeg", "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
    return {{"PATH", scratch / "" + ":" + std::getenv("PATH")}};
  }

  Scratch scratch;
};

TEST_F(Record, FramesAreThePicturesOfARunAlongTheScenesPath) {
  const std::string system =
      "count = 600\n[look]\ncolour_by = 'speed'\nlow = 0\nhigh = 1\n[[component]]\nmodel = 'galaxy'\n";
  const std::string end = "from = [1, 0, 0]\ndistance = 5\n";
  const std::string path = scratch.write(
      "path.toml",
      system + "[[keyframe]]\nseconds = 0\nfrom = [0, -1, 0]\ndistance = 20\n[[keyframe]]\nseconds = 0.5\n" +
          end);
  const Json done =
      polyglow_json(small("record", path) + Arguments{"--fps", "8", "--steps", "2", "--devices", "0,0",
                                                      "--legend", "--output", scratch / "frames"});
  EXPECT_EQ(done["frames"], 5);
  EXPECT_EQ(done["steps"], 2);
  for (int number = 0; number < 4; ++number)
    EXPECT_GT(largest_difference(frame(number), frame(number + 1)), 20);
  polyglow_json(small("run", scratch.write("end.toml", system + "[camera]\ntarget = [0, 0, 0]\n" + end)) +
                Arguments{"--steps", "2", "--legend", "--frame", scratch / "end.png"});
  EXPECT_LE(largest_difference(frame(4), read_png(scratch / "end.png")), 1);
}

TEST_F(Record, MakesAnMp4OfEveryFrameUnderAnyName) {
  const std::string video = scratch / "-a:b $(c) 'd' %d.mp4";
  polyglow_json(small("record") + Arguments{"--frames", "7", "--fps", "24", "--output", video});
  EXPECT_EQ(probed(video), "stream,160,90,24/1,7\n");
  polyglow_json(small("record") +
                Arguments{"--frames", "1", "--steps", "0", "--output", scratch / "frames/frame_%06d.png"});
  std::filesystem::rename(video, scratch / "plain.mp4");
  ASSERT_EQ(Process({"ffmpeg", "-v", "error", "-i", scratch / "plain.mp4", "-frames:v", "1", "-sws_flags",
                     "accurate_rnd+full_chroma_int", scratch / "decoded.png"})
                .wait()
                .status,
            0);
  const Image decoded = read_png(scratch / "decoded.png");
  const Image drawn = frame(0);
  std::array<double, 3> biases{};
  for (std::size_t i = 0; i < drawn.pixels.size(); ++i)
    biases.at(i % 3) += (decoded.pixels.at(i) - drawn.pixels[i]) / (160.0 * 90);
  EXPECT_THAT(biases, testing::Each(testing::DoubleNear(0, 1)));
}

TEST_F(Record, IsH264WithColourTagsOnAnFfmpegThatIgnoresColourFlagsAndPrefersAnotherEncoder) {
  // The script puts its own choice of encoder before all other options for the output, and drops the colour
  // flags.
  const Environment later = with_ffmpeg(R"(for word; do
  shift
  if [ -n "$skip" ]; then skip=; continue; fi
  case $word in
    -colorspace | -color_primaries | -color_trc | -color_range) skip=1 ;;
    pipe:0) set -- "$@" "$word" -c:v mpeg4 ;;
    *) set -- "$@" "$word" ;;
  esac
done
PATH=${PATH#*:} exec ffmpeg "$@")");
  polyglow_json(small("record") + Arguments{"--frames", "2", "--output", scratch / "a.mp4"}, later);
  EXPECT_EQ(Process({"ffprobe", "-v", "error", "-show_entries",
                     "stream=codec_name,pix_fmt,color_range,color_space,color_transfer,color_primaries",
                     "-of", "csv", scratch / "a.mp4"})
                .wait()
                .out,
            "stream,h264,yuv420p,tv,bt709,iec61966-2-1,bt709\n");
}

TEST_F(Record, SaysThatFfmpegIsMissingOrDiedAndKeepsTheOldVideo) {
  const std::string video = scratch.write("old.mp4", "precious");
  const Arguments command = small("record") + Arguments{"--frames", "40", "--output", video};
  for (const auto& [environment, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "needs ffmpeg"},
           {"head -c 50000 >/dev/null; echo no space >&2; exit 3",
            "ffmpeg ended with status 3 before the last frame: no space"},
           {"kill -9 $$", "killed by signal 9"},
           {"cat >/dev/null", "without finishing the file"}}) {
    const Exit exit = run_polyglow(
        command, environment.empty() ? Environment{{"PATH", "/nowhere"}} : with_ffmpeg(environment));
    EXPECT_EQ(exit.status, 1);
    EXPECT_THAT(exit.err, HasSubstr(words));
    EXPECT_EQ(contents(video), "precious");
  }
}

TEST_F(Record, KeepsAPlayableVideoWhenInterrupted) {
  Process recording(Arguments{built("polyglow")} + small("record") +
                    Arguments{"--frames", "900000", "--output", scratch / "a.mp4"});
  ASSERT_TRUE(eventually([&] { return recording.err().find(" of 900000") != std::string::npos; }));
  recording.signal(SIGINT);
  const Exit exit = recording.wait();
  EXPECT_EQ(exit.status, 1);
  const std::string stream = probed(scratch / "a.mp4");
  EXPECT_THAT(exit.err, HasSubstr("with " + std::to_string(std::stoi(stream.substr(stream.rfind(',') + 1))) +
                                  " frames"));
}

TEST_F(Record, PlaysAFolderOrAListAndStopsAtABadSnapshot) {
  std::filesystem::create_directory(scratch / "run");
  const Json run = polyglow_json(
      small("run") + Arguments{"--steps", "4", "--series", scratch / "run/s.hdf5", "--series-steps", "2"});
  const Json whole = polyglow_json(small("record", scratch / "run") +
                                   Arguments{"--frames", "5", "--output", scratch / "frames"});
  EXPECT_EQ(whole["snapshots"], 3);
  EXPECT_EQ(whole["time"], run["time"]);
  EXPECT_GT(largest_difference(frame(1), frame(0)), 5);
  EXPECT_GT(largest_difference(frame(1), frame(2)), 5);
  const Exit exit = run_polyglow(
      small("record", scratch / "run/s_000000.hdf5") +
      Arguments{scratch.write("torn.csv", "m,x,y,z\n1,2"), "--frames", "3", "--output", scratch / "b.png"});
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, testing::ContainsRegex("torn.csv: line 2.*with 2 frames"));
}

TEST_F(Record, RefusesWhatItCannotDo) {
  const std::string out = scratch / "a.mp4";
  for (const auto& [arguments, words] : std::vector<std::pair<Arguments, std::string>>{
           {{}, "add --output"},
           {{"--output", scratch / "a.gif"}, "cannot record '.gif'"},
           {{"--output", out, "--fps", "0"}, "from 1 to 240"},
           {{"--output", out, "--colour-map", "magma"}, "add --colour-by"},
           {{"--output", out, "--colour-by", "mass", "--colour-range", "0,1"}, "above 0"}}) {
    const Exit exit = run_polyglow(small("record") + arguments);
    EXPECT_EQ(exit.status, 2);
    EXPECT_THAT(exit.err, HasSubstr(words));
  }
  EXPECT_TRUE(std::filesystem::is_empty(scratch / ""));
}

TEST_F(Record, ARunExportsProjectedDensityAsNumbers) {
  const std::string scene =
      scratch.write("a.toml",
                    "[camera]\ntarget = [0, 0, 0]\nfrom = [0, 0, 1]\nup = [0, 1, 0]\ndistance = 14.4\n"
                    "[[component]]\nmodel = 'point'\nmass = 3\nposition = [2.05, 1.05, 5]");
  for (const char* name : {"a.csv", "a.npy"})
    polyglow_json(small("run", scene) +
                  Arguments{"--steps", "0", "--smoothing", "0", "--density", scratch / name});
  EXPECT_THAT(contents(scratch / "a.csv"), testing::ContainsRegex("\n2.05,1.05,(300|299.99)"));
  const std::string array = contents(scratch / "a.npy");
  EXPECT_THAT(array, HasSubstr("'shape': (90, 160)"));
  double value = 0;
  std::memcpy(&value, &array.at(128 + 8 * (34 * 160 + 100)), sizeof value);
  EXPECT_NEAR(value, 300, 0.01);
}

}  // namespace
}  // namespace polyglow
