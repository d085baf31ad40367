! For outcomes.sh: prints the version, leaves a checkpoint, and fails without `stat`.
program outcomes
  use lockstep
  implicit none
  real :: total
  integer :: stat

  print '(a)', lks_version()
  call lks_checkpoint("the label   ", [3.0, 1.0, 2.0], ids=[3, 1, 2])
  call lks_checkpoint("the label", [1.0, 2.0, 3.0])
  if (command_argument_count() > 0) call lks_synchronize(stat=stat, errmsg=total)
  call lks_reduce(LKS_SUM, [1.0], total, dim=2)
  print '(a)', "went on"
end program
