#include "trace/settings.h"

#include "core/digest.h"
#include "core/error.h"
#include "core/system.h"

/* Steps over the decimal digits at *text, and gives their value; or -1 if there are none, or it
 * exceeds `most`. */
static int64_t take_number(const char **text, int64_t most)
{
    const char *const start = *text;
    int64_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, **text - '0', &number) || number > most)
            return -1;
    return *text > start ? number : -1;
}

/* -1 unless the variable holds a number. */
static int number_in(const char *variable)
{
    const char *text = lks_setting(variable);
    const int64_t number = text ? take_number(&text, INT_MAX) : -1;
    return number < 0 || *text ? -1 : (int)number;
}

/* The names of the variables that a launcher sets. */
struct launcher {
    const char *rank, *ranks;
    const char *job[2];
};

static uint64_t mark_of_job(const struct launcher *launcher)
{
    uint64_t mark = 0;
    for (size_t i = 0; i < LKS_COUNT_OF(launcher->job) && launcher->job[i]; i++)
        for (const char *byte = lks_setting(launcher->job[i]); byte && *byte; byte++)
            mark = lks_mix(mark + i) + (unsigned char)*byte;
    return mark;
}

static lks_status parse_override(const char *setting, struct place *place)
{
    const char *text = setting;
    place->rank = (int)take_number(&text, INT_MAX);
    place->ranks = *text++ == '/' ? (int)take_number(&text, INT_MAX) : -1;
    if (place->rank < 0 || place->ranks <= place->rank || *text)
        return LKS_REFUSE("LOCKSTEP_RANK is \"%.64s\", and needs a rank and a greater number of "
                          "ranks, as in 3/8",
                          setting);
    return LKS_OK;
}

lks_status lks_find_place(struct place *place)
{
    /* MPI's own come first, since Slurm's may be those of the daemons that mpirun started. A batch
     * script has a SLURM_PROCID too, but no step. */
    static const struct launcher launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE"}},
        {"PMI_RANK", "PMI_SIZE", {"PMI_JOBID"}},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
        {"PMIX_RANK", NULL, {"PMIX_NAMESPACE"}},
    };
    *place = (struct place){.ranks = 1};
    const char *setting = lks_setting("LOCKSTEP_RANK");
    if (setting)
        return parse_override(setting, place);

    for (size_t i = 0; i < LKS_COUNT_OF(launchers); i++) {
        const struct launcher *launcher = &launchers[i];
        const int rank = number_in(launcher->rank);
        const int ranks = launcher->ranks ? number_in(launcher->ranks) : 0;
        if (rank >= 0 && (rank < ranks || !launcher->ranks)) {
            *place = (struct place){rank, ranks, mark_of_job(launcher)};
            break;
        }
    }
    return LKS_OK;
}

lks_status lks_read_dump_setting(int rank, struct chosen_record *chosen)
{
    static const char prefix[] = "global";
    const char *setting = lks_setting("LOCKSTEP_DUMP"), *text = setting;
    if (!setting)
        return LKS_OK;
    const bool global = strncmp(text, prefix, strlen(prefix)) == 0;
    text += global ? strlen(prefix) : 0;
    const int64_t number = take_number(&text, INT64_MAX);
    int64_t chosen_rank = rank;
    if (*text == '@') {
        text++;
        chosen_rank = take_number(&text, INT_MAX);
    }
    if (number < 1 || chosen_rank < 0 || *text)
        return LKS_REFUSE("LOCKSTEP_DUMP is \"%.64s\", and needs a record, as in 7, 7@2 or global3",
                          setting);
    *chosen = (struct chosen_record){chosen_rank == rank ? number : 0, global};
    return LKS_OK;
}
