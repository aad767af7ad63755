// Prints the word lists that come from Faker's locale data, as JSON.
// usage: node faker_words.cjs FAKER_FOLDER
const { allLocales } = require(`${process.argv[2]}/dist/index.cjs`);

const strings = (data) =>
  typeof data === "string" ? [data] : Object.values(data ?? {}).flatMap(strings);
const gather = (pick, locales = Object.values(allLocales)) => strings(locales.map(pick));
const { de, fr, pt_PT, en } = allLocales;

console.log(
  JSON.stringify({
    first_name: gather(({ person }) => person?.first_name),
    last_name: gather(({ person }) => person?.last_name),
    place: gather(({ location }) => [location?.city_name, location?.state, location?.country]),
    landscape: en.location.street_suffix,
    ordinary: gather(({ word }) => word, [de, fr, pt_PT]),
  }),
);
