/* The sum of sum.c, with a share of the terms on each rank. */
#include <lockstep/mpi.h>

#include <stdio.h>

enum { LENGTH = 1000000 };

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    static float x[LENGTH], sum;
    const int first = LENGTH * rank / ranks, count = LENGTH * (rank + 1) / ranks - first;
    for (int i = 0; i < count; i++)
        x[i] = 1.0f / (float)(first + i + 1);
    const lks_status status =
        lks_mpi_reduce(NULL, MPI_COMM_WORLD, LKS_SUM, LKS_VECTOR(x, count), LKS_SCALAR(&sum));
    if (status != LKS_OK)
        (void)fprintf(stderr, "%s\n", lks_last_error());
    else if (rank == 0)
        printf("%.9g\n", sum);
    MPI_Finalize();
    return status != LKS_OK;
}
