// Prints the word lists that come from Faker's locale data, as JSON.
// usage: node faker_words.cjs FAKER_FOLDER
const { allLocales } = require(`${process.argv[2]}/dist/index.cjs`);

const strings = (data) =>
  typeof data === "string" ? [data] : Object.values(data ?? {}).flatMap(strings);
const gather = (pick, locales = Object.values(allLocales)) => strings(locales.map(pick));
const { de, en, es, es_MX, fr, it, pl, pt_BR, pt_PT } = allLocales;

console.log(
  JSON.stringify({
    first_name: gather(({ person }) => person?.first_name),
    last_name: gather(({ person }) => person?.last_name),
    place: gather(({ location }) => [location?.city_name, location?.state, location?.country]),
    landscape: gather(
      ({ location }) => [location.street_prefix, location.street_suffix],
      [en, es, es_MX, fr, it, pl, pt_BR, pt_PT],
    ),
    ordinary: gather(({ word }) => word, [de, fr, pt_PT]),
  }),
);
