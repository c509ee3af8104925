.RECIPEPREFIX = >
included:
> $(T) must24:included \
> more

> $(T) must25:included
