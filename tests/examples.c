/* The programs of examples/, which lie in the folder LOCKSTEP_TEST_EXAMPLES. */
#include "command.h"

#define JAGGED "\"$LOCKSTEP_TEST_EXAMPLES\"/jagged ."

COMMAND_SUITE(examples);

Test(examples, jagged_gives_the_known_answers)
{
    require_path("LOCKSTEP_TEST_EXAMPLES");
    enter_data("jagged");
    expect_output(JAGGED, "1000 events, 2372 muons\n"
                          "events with 0, 1, ... muons: 23 105 554 192 78 36 5 3 1 1 1 0 0 1\n"
                          "exact sum of pt: 44958.01849317551 GeV\n"
                          "highest pt: muon 2107\n"
                          "muons above 25 GeV: 399\n"
                          "events with such a muon: 288, by the pt of the leading one:\n"
                          "   25 to  35 GeV: 125\n"
                          "   35 to  45 GeV: 77\n"
                          "   45 to  55 GeV: 42\n"
                          "   55 to  65 GeV: 22\n"
                          "   65 to  75 GeV: 8\n"
                          "   75 to  85 GeV: 5\n"
                          "   85 to  95 GeV: 2\n"
                          "   95 to 105 GeV: 0\n"
                          "events with just two muons, of opposite charge: 415\n");
}

/* Among the events are empty ones, one just at the cut, one past the last bin, a pair of like
 * charge, and four muons with no net charge. */
Test(examples, jagged_analyses_a_small_set)
{
    require_path("LOCKSTEP_TEST_EXAMPLES");
    SAVE("cms_muon_counts.npy", "i8", "(7,)", int64_t, 0, 2, 1, 2, 4, 1, 0);
    SAVE("cms_muon_pt.npy", "f4", "(10,)", float, 10, 30.5F, 25, 60, 26, 1, 2, 34, 3, 500);
    SAVE("cms_muon_charge.npy", "i4", "(10,)", int32_t, 1, -1, 1, -1, -1, 1, -1, 1, -1, 1);
    expect_output(JAGGED, "7 events, 10 muons\n"
                          "events with 0, 1, ... muons: 2 2 2 0 1\n"
                          "exact sum of pt: 691.5 GeV\n"
                          "highest pt: muon 9\n"
                          "muons above 25 GeV: 5\n"
                          "events with such a muon: 4, by the pt of the leading one:\n"
                          "   25 to  35 GeV: 2\n"
                          "   35 to  45 GeV: 0\n"
                          "   45 to  55 GeV: 0\n"
                          "   55 to  65 GeV: 1\n"
                          "   65 to  75 GeV: 0\n"
                          "   75 to  85 GeV: 0\n"
                          "   85 to  95 GeV: 0\n"
                          "   95 to 105 GeV: 0\n"
                          "events with just two muons, of opposite charge: 1\n");
}

Test(examples, jagged_takes_a_set_without_events)
{
    require_path("LOCKSTEP_TEST_EXAMPLES");
    save_npy("cms_muon_counts.npy", "i8", "(0,)", false, "", 0);
    save_npy("cms_muon_pt.npy", "f4", "(0,)", false, "", 0);
    save_npy("cms_muon_charge.npy", "i4", "(0,)", false, "", 0);
    expect_output(JAGGED " >out && sed -n '1p;$p' out",
                  "0 events, 0 muons\nevents with just two muons, of opposite charge: 0\n");
}

Test(examples, jagged_refuses_files_that_do_not_fit)
{
    require_path("LOCKSTEP_TEST_EXAMPLES");
    expect_error(JAGGED, 1, "cannot read ./cms_muon_counts.npy");
    SAVE("cms_muon_counts.npy", "i8", "(2,)", int64_t, 1, 2);
    SAVE("cms_muon_pt.npy", "f8", "(2,)", double, 1, 2);
    expect_error(JAGGED, 1, "cms_muon_pt.npy is no vector of float32");
    SAVE("cms_muon_pt.npy", "f4", "(2,)", float, 1, 2);
    SAVE("cms_muon_charge.npy", "i4", "(2,)", int32_t, 1, -1);
    expect_error(JAGGED, 1, "must add up to the lengths");
    SAVE("cms_muon_counts.npy", "i8", "(2,)", int64_t, 3, -1);
    expect_error(JAGGED, 1, "must not be negative");
}
