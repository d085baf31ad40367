/* Known answers on real files, which MATLAB, SciPy, old NumPy and others wrote. */
#include "command.h"

#include <stdio.h>

COMMAND_SUITE(command_data);

Test(command_data, gives_the_known_answers)
{
    static const char *const cases[][2] = {
        {"lockstep reduce --op sum ecg_u2.npy", "107025651\n"},
        {"lockstep reduce --op max ecg_u2.npy", "1754\n"},
        {"lockstep reduce matlab_sine_f4.npy", "640000.06\n"},
        {"lockstep reduce matlab_photo_u1.npy", "46802357\n"},
        {"lockstep reduce fortran_breitwigner.npy", "38765470.184627846\n"},
        {"lockstep reduce scalar_0d.npy", "-464.75314286\n"},
        {"lockstep reduce empty_1d.npy", "0\n"},
        {"lockstep reduce py2_win64_long_shape.npy", "2\n"},
        {"lockstep reduce bigendian_i4.npy", "1225\n"},
        {"lockstep reduce bool_3d.npy", "25\n"},
        {"lockstep scan matlab_sine_f4.npy | tail -n 1", "640000.06\n"},
        {"lockstep histogram bool_3d.npy", "25\n25\n"},
        /* As numpy.histogram counts them. */
        {"lockstep histogram --bins 10 ecg_u2.npy 2>&1 | xargs",
         "lockstep: note: using --range 327 1754 10 58 1761 16401 63900 19172 4860 1290 365 183\n"},
        {"lockstep histogram --edges 0,57.75,115.5,173.25,231 matlab_photo_u1.npy | xargs",
         "41015 153312 179435 32138\n"},
        {"lockstep histogram ecg_u2.npy --weights ecg_u2.npy -o - | lockstep reduce -",
         "107025651\n"},
        /* The photograph's largest value first comes at the logical position 138515. */
        {"lockstep scan --op max matlab_photo_u1.npy | grep -n -x 231 | sed -n 1p", "138516:231\n"},
        {"lockstep split --bits 11 --positions ecg_u2.npy | tail -n 1", "15306\n"},
        {"lockstep sort --descending --positions ecg_u2.npy | sed -n 1p", "15306\n"},
        {"lockstep top-k -k 1 ecg_u2.npy", "1754\n"},
        {"lockstep top-k -k 1 --flat --positions matlab_photo_u1.npy", "138515\n"},
        {"lockstep top-k -k 1 --flat --positions fortran_breitwigner.npy", "3210\n"},
        {"lockstep sort --flat bool_3d.npy | uniq -c | xargs", "25 0 25 1\n"},
        {"lockstep sort empty_1d.npy", ""},
        {"lockstep reduce --op argmax ecg_u2.npy", "15306\n"},
        {"lockstep reduce --op argmax matlab_photo_u1.npy", "138515\n"},
        {"lockstep reduce --op argmax fortran_breitwigner.npy", "3210\n"},
        {"lockstep reduce --op argmax empty_1d.npy", "-1\n"},
        {"lockstep reduce --op count bool_3d.npy", "25\n"},
        {"lockstep nonzero bool_3d.npy | wc -l", "25\n"},
        {"lockstep reduce --axis 0 matlab_photo_u1.npy -o - | lockstep reduce -", "46802357\n"},
        {"lockstep scan --axis 0 matlab_photo_u1.npy -o - | lockstep reduce --op max --axis 0 - -o "
         "- | "
         "lockstep reduce -",
         "46802357\n"},
    };
    enter_data("npy");
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_output(cases[i][0], cases[i][1]);
}

#define EVENTS " --offsets cms_muon_offsets.npy "
#define BY_MOMENTUM "lockstep histogram cms_muon_pt.npy --edges 0,5,10,25,50,inf "

Test(command_data, gives_the_known_answers_on_jagged_events)
{
    static const char *const cases[][2] = {
        {"lockstep reduce cms_muon_counts.npy", "2372\n"},
        {"lockstep reduce --op exact --widen cms_muon_pt.npy", "44958.01849317551\n"},
        {"lockstep reduce --op argmax cms_muon_pt.npy", "2107\n"},
        /* No charge is 0, so this counts each event's muons. */
        {"lockstep reduce --op count" EVENTS
         "cms_muon_charge.npy -o - | lockstep histogram - | xargs",
         "23 105 554 192 78 36 5 3 1 1 1 0 0 1\n"},
        {"lockstep reduce --op argmax" EVENTS "cms_muon_pt.npy | grep -c -x -e -1", "23\n"},
        /* From numpy.histogram, and Python's math.fsum of each bin. */
        {BY_MOMENTUM "| xargs", "315 609 1049 336 63\n"},
        {BY_MOMENTUM "--weights cms_muon_charge.npy | xargs", "3 41 35 16 -21\n"},
        {BY_MOMENTUM "--weights cms_muon_pt.npy --widen | xargs",
         "1228.5442295074463 4667.796797275543 16092.185917854309 11813.358442306519 "
         "11156.13310623169\n"},
        {"lockstep top-k -k 5 cms_muon_counts.npy | xargs", "13 10 9 8 7\n"},
        {"lockstep top-k -k 400 cms_muon_pt.npy | awk '$1 > 25' | wc -l", "399\n"},
        {"lockstep nonzero cms_muon_counts.npy | wc -l", "977\n"},
        {"{ lockstep reduce" EVENTS "cms_muon_charge.npy; lockstep reduce --op count" EVENTS
         "cms_muon_charge.npy; } | "
         "awk '{ x[NR] = $1 } NR > 1000 { n += $1 == 2 && x[NR - 1000] == 0 } END { print n }'",
         "415\n"},
    };
    enter_data("jagged");
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_output(cases[i][0], cases[i][1]);
}

/* The positions that the system's stable sort gives, on real keys with many ties. The header of a
 * .npy file is its first line. */
Test(command_data, sorts_as_the_shell_does)
{
    static const struct {
        const char *file, *od_type, *command, *order;
    } cases[] = {
        {"npy/ecg_u2.npy", "u2 -w2", "sort", "n"},
        {"npy/ecg_u2.npy", "u2 -w2", "sort --descending", "nr"},
        {"jagged/cms_muon_eta.npy", "f4 -w4", "sort", "g"},
        {"jagged/cms_muon_charge.npy", "d4 -w4", "top-k -k 1500", "nr | sed -n 1,1500p"},
        {"jagged/cms_muon_phi.npy", "f4 -w4", "top-k -k 99 --smallest", "g | sed -n 1,99p"},
    };
    enter_data(".");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char line[256];
        (void)snprintf(line, sizeof line,
                       "export LC_ALL=C; sed 1d %s | od -A n -v -t %s | nl -v 0 | "
                       "sort -s -k2,2%s | awk '{ print $1 }' | cksum",
                       cases[i].file, cases[i].od_type, cases[i].order);
        const struct outcome wanted = *shell(line);
        cr_expect(wanted.code == 0 && !wanted.err[0], "%s: %s", line, wanted.err);
        (void)snprintf(line, sizeof line, "lockstep %s --positions %s | cksum", cases[i].command,
                       cases[i].file);
        expect_output(line, wanted.out);
    }
}

Test(command_data, names_an_unsupported_dtype)
{
    enter_data("npy");
    expect_error("lockstep --backend cpu reduce unsupported/complex64.npy", 1, "'<c8' (complex");
    expect_error("lockstep --backend cpu reduce unsupported/py2_object.npy", 1, "'|O8' (pickled");
}
