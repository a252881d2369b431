# Model-written parts for make_sentences.py. {slot} is filled from the list of that name.
# Every fifth entry under `frames` and `names` appears only in held-out sentences.
frames:
  news:
    - "{PER} founded {ORG} in {LOC} in {year}."
    - "{ORG} will open a {facility} in {LOC} {soon}."
    - '"We expect {goods} to sell well {soon}," said {PER}, {role} at {ORG}.'
    - "Heavy rain slowed traffic between {LOC} and {LOC} {when}."
    - "According to {ORG}, demand for {goods} has doubled across {LOC}."
    - "{PER} has joined {ORG} as its new {role}."
    - "A {event} in {LOC} drew {number} {people} {when}."
    - "{ORG} and {ORG} signed an agreement on {topic} {when}."
    - "{PER}, a {job} from {LOC}, won the prize for {topic}."
    - "Nobody in {LOC} knows more about {topic} than {PER}."
    - "Shares of {ORG} rose {small} per cent {when}."
    - "{LOC} will get a new {facility} by {month}, officials said."
    - "{title} {PER} spoke about {topic} at a {event} in {LOC}."
    - "The price of {goods} fell for a third week as supplies improved."
    - "{PER} succeeds {PER}, who led {ORG} for {small} years."
    - "{PER} said {when} that the {facility} would be ready by {month}."
    - "{ORG} said {when} that it had hired {number} {people}."
    - "The train from {LOC} reached {LOC} {small} minutes early."
    - "{people} in {LOC} welcomed the {adjective} {facility}."
    - "Why did {ORG} choose {LOC} for its {adjective} {facility}?"
    - "{PER} scored {number} runs as {ORG} beat {ORG} in {LOC}."
    - "A team from {ORG} is studying {topic} near {LOC}."
    - "Born in {LOC}, {PER} worked as a {job} before moving to {LOC}."
    - "{when}, {PER} thanked the {people} who had helped with the {event}."
    - "{LOC} hosts its first {event} {soon}, with {ORG} as sponsor."
    - "{ORG} exports {goods} and {goods} to {LOC}."
    - '"It was a {adjective} idea," {PER} told reporters in {LOC}.'
    - "Schools will stay closed for {festival}, and reopen on {day}."
    - "{PER} and {PER} will lead a workshop on {topic} {soon}."
    - "Orders for {goods} keep {ORG} busy until {festival}."
    - "The board of {ORG} met in {LOC} to discuss {topic}."
    - "{LOC} recorded its coolest {month} in {small} years."
    - "{PER} met {PER} at the {ORG} office {when}."
    - "{ORG} has set aside Rs {number} lakh for {topic}."
    - "Ask {PER} about {goods} and you will hear of a childhood in {LOC}."
    - "A report by {ORG} says that {people} want better {topic}."
    - "{PER}'s book on {topic} will be released in {LOC} {soon}."
    - "{ORG}'s {role}, {PER}, opened the {facility} {when}."
    - "More than {number} {people} travelled to {LOC} for {festival}."
    - "Once a {job}, {PER} now trains {people} for {ORG}."
    - "The {adjective} bridge links {LOC} with {LOC} and {LOC}."
    - "{ORG}, which is based in {LOC}, makes {goods}."
    - "{PER} teaches {language} to {people} at {ORG}."
    - "Entry to the {event} is free, and the gates open at {small} on {day}."
    - "From {LOC} to {LOC}, shops ran out of {goods} before {festival}."
    - "The award went to {PER} of {ORG} for work on {topic}."
    - "{LOC} is known for its {goods} and its {adjective} {event}."
    - "{ORG} named {PER} {role} {when}."
    - "{PER} cycled from {LOC} to {LOC} in {small} days."
    - "Volunteers sent by {ORG} painted the {facility} while {PER} took photographs."
    - "A spokesperson for {ORG} said the {facility} in {LOC} would employ {number} {people}."
    - "{PER} believes that {topic} matters more than {topic}."
    - "Flights to {LOC} will resume on {day}, {ORG} announced."
    - "The {language} film, directed by {PER}, was shot in {LOC}."
    - "Among the {people} honoured {when} were {PER} and {PER}."
    - "{ORG} bought a stake in {ORG} for Rs {number} crore."
    - "Farmers around {LOC} are turning to {topic}, says {PER}."
    - "{title} {PER}, who retires in {month}, plans to settle in {LOC}."
    - "The {event} was put off until {month} because the {facility} was not ready."
    - "It took {ORG} only {small} months to finish the {facility} outside {LOC}."
    - "{PER} left {ORG} to start a {adjective} business selling {goods}."
    - "In {LOC}, a {job} named {PER} sells {goods} from a cart."
    - "Students of {ORG} built a {adjective} model of the {facility}."
    - "{LOC} beat {small} other towns in a survey of {topic}."
    - "Should {PER} accept, {ORG} will have its youngest {role}."
    - "Profit at {ORG} grew to Rs {number} crore in the quarter to {month}."
    - "Speaking in {language}, {PER} invited {people} to visit {LOC}."
    - "{ORG} plans to sell {goods} online from {month}."
    - "The monsoon is likely to reach {LOC} by {day}."
    - "Tickets for {PER}'s concert sold out within hours in {LOC}."
  hinglish:
    - "{kab} {PER} {LOC} ja rahe hain"
    - "{PER} ne {ORG} join kar liya {bhai}"
    - "{LOC} mein aaj {bahut} baarish ho rahi hai"
    - "{ORG} ka naya office {LOC} mein khula hai"
    - "suna hai {PER} ko {ORG} se offer aaya"
    - "{bhai} {LOC} ka {khana} {bahut} {accha} hai"
    - "{PER} ke saath {kab} {khana} khane chalein?"
    - "{ORG} walon ne abhi tak {cheez} {nahi} bheja"
    - "{LOC} se {LOC} ki train {small} ghante late hai"
    - "{LOC} jaake {khana} na khaya toh kya kiya"
    - "{PER} ki batting dekh ke maza aa gaya"
    - "mera interview {kab} {ORG} mein hai, wish me luck"
    - "{PER} aur {PER} dono {LOC} se hain"
    - "aaj mood {nahi} hai, bas {khana} aur neend chahiye"
    - "apna {cheez} {PER} ke ghar bhool aaya main"
    - "{ORG} ki service {bahut} {accha} hai {bhai}"
    - "{festival} pe hum sab {LOC} jayenge"
    - "happy birthday {PER}, party kab de rahe ho?"
    - "{PER} bol rahe the ki {LOC} ka mausam {accha} hai"
    - "kisi ko pata hai {ORG} kitne baje khulta hai?"
    - "{ORG} ne {LOC} mein {event} rakha hai"
    - "{PER} ji ka lecture {bahut} {accha} tha"
    - "{LOC} ka traffic dekh ke {PER} wapas aa gaye"
    - "maine {ORG} se naya {cheez} order kiya"
    - "chhutti milte hi seedha {LOC} nikal jaunga"
    - "{PER} ko bolo {kab} {cheez} le aaye"
    - "{day} ko {ORG} aur {ORG} ka match hai"
    - "{bhai} {cheez} kahan rakha hai, mil {nahi} raha"
    - "papa {small} saal se {ORG} mein kaam karte hain"
    - "{PER} jaisa {job} poore {LOC} mein {nahi} milega"
    - "{LOC} wali bus miss ho gayi {bhai}"
    - "thank you {PER}, {cheez} {bahut} {accha} nikla"
    - "{ORG} ka result {kab} aayega kya?"
    - "hum {month} mein {LOC} shift ho rahe hain"
    - "{ORG} chhod ke {PER} ab {khana} ka stall chalate hain"
    - "{PER} se {LOC} station pe mulakat hui"
    - "kya {ORG} mein internship milti hai?"
    - "{PER} ka gaana subah se loop pe hai"
    - "{LOC} ki sardi aur garam {khana}, aur kya chahiye"
    - "agle hafte {event} ke liye {PER} bhi {LOC} aayenge"

patterns:
  PER:
    - "{first} {surname}"
    - "{first} {surname}"
    - "{first} {stem}{family_ending}"
    - "{first}"
    - "{surname}"
    - "{letter} {surname}"
    - "{stem}{family_ending}"
  ORG:
    - "{surname} {trade}"
    - "{brand} {trade}"
    - "{stem} {trade}"
    - "{stem}{town_ending} {body}"
    - "{stem}{firm_ending}"
    - "{stem} Institute of {field}"
    - "{letter}{letter}{letter}{letter}"
    - "{city} {body}"
    - "{brand}"
  LOC:
    - "{city}"
    - "{city}"
    - "{city}"
    - "{stem}{town_ending}"
    - "{stem}{town_ending}"
    - "{surname} {street}"

names:
  first: "Aarav, Meera, Kabir, Ananya, Rohan, Farah, Vikram, Lakshmi, Imran, Divya, Harpreet,
    Nandini, Joseph, Kavya, Tenzin, Pooja, Arjun, Zoya, Suresh, Ishita, Manoj, Revathi, Gurmeet,
    Sana, Nikhil, Bhavna, Anil, Shreya, Yusuf, Malini, Tarun, Gauri, Pranav, Noor, Karthik, Asha,
    Devika, Sameer, Leela, Omkar, Ritu, Thomas, Uma, Varun, Charu, Faisal, Hema, Jatin, Mitali,
    Naveen, Padma, Raghav, Simran, Tanvi, Venkat, Waheeda, Yamini, Biju, Esha, Girish, Indira,
    Kiran, Lalit, Mohsin, Nalini, Parul, Ruchi, Sudhir, Trisha, Vidya, Godavari, Kaveri, Ganga,
    Chetan, Narmada"
  surname: "Mehta, Iyer, Khan, Reddy, Banerjee, Nair, Joshi, Gill, Fernandes, Kulkarni, Das, Pillai,
    Sheikh, Verma, Hegde, Bose, Chauhan, Menon, Desai, Sandhu, Rao, Mishra, Ansari, Naidu, Barua,
    Shetty, Saxena, Thakur, Ghosh, Kamath, Bhatt, Pandey, Mathew, Sinha, Qureshi, Jadhav, Trivedi,
    Sethi, Mahato, Gowda, Dutta, Rawat, Lobo, Tiwari, Mohanty, Bora, Negi, Parekh, Sood, Chacko"
  city: "Pune, Delhi, Mumbai, Chennai, Kochi, Jaipur, Lucknow, Kolkata, Surat, Indore, Bengaluru,
    Hyderabad, Patna, Bhopal, Guwahati, Nagpur, Mysuru, Shimla, Ranchi, Madurai, Amritsar, Varanasi,
    Nashik, Agra, Udaipur, Kerala, Goa, Assam, Punjab, Odisha, Tamil Nadu, West Bengal, Navi Mumbai,
    New Delhi, Himachal Pradesh, Gujarat, Sikkim, Uttar Pradesh, India, Port Blair, Raipur, Kanpur,
    Shillong, Vadodara, Coimbatore, Sri Lanka, Nepal, Singapore, Dehradun, Mount Abu"
  stem: "Deval, Haran, Kesar, Moti, Chandan, Neel, Amal, Sona, Tilak, Bela, Kamal, Megh, Palash,
    Ketak, Vasant, Dhaval, Hira, Jamun, Kadam, Lavang, Madhu, Nirmal, Parijat, Rupal, Sagar, Tamal,
    Ujjwal, Varsha, Bakul, Champa, Gulal, Hemant, Imli, Kusum, Mayur, Nimb, Pipal, Rajat, Shirish,
    Tulsi"
  brand: "Blue Heron, Seven Wells, Monsoon Kite, Copper Lotus, Banyan Leaf, Paper Egret, Amber Loom,
    Red Myna, Tin Lantern, Quiet River, Saffron Owl, Little Gharial, Two Peacocks, Jade Mango,
    Silver Koel, Neem Gate, Bright Chakki, Third Ghat, Indigo Otter, Clay Drum"

words:
  town_ending: "pur, nagar, gaon, abad, garh, palli, kot, ganj"
  family_ending: "kar, wala, ani, appa, ekar"
  firm_ending: "tek, soft, kart, works, net, lab"
  letter: "A, B, C, D, G, H, J, K, L, M, N, P, R, S, T, V"
  trade: "Textiles, Motors, Foods, Digital, Logistics, Bank, Mills, Pharma, Solar, Airways,
    Software, Ceramics, Dairy, Studios, Robotics, Tea Company, Finance, Press"
  body: "Weavers Cooperative, Chess Club, Science Forum, Growers Association, Arts Trust, Evening
    College, Strikers, Readers Circle"
  field: "Design, Rural Studies, Music, Water Research, Crafts"
  street: "Road, Market, Lake, Nagar, Chowk"
  title: "Dr, Professor, Mr, Ms, Coach, Principal"
  role: "director, chief executive, treasurer, head of research, chairperson, manager, chief
    engineer, secretary, adviser, editor"
  job: "teacher, potter, nurse, tailor, chemist, weaver, driver, painter, mechanic, librarian,
    baker, surveyor, carpenter, singer, florist, goldsmith, translator, beekeeper"
  people: "students, farmers, engineers, visitors, artisans, commuters, nurses, traders, residents,
    apprentices, teachers, tourists, runners, shopkeepers, graduates, musicians"
  facility: "factory, library, warehouse, clinic, stadium, bus depot, laboratory, cold store,
    hostel, museum, training centre, showroom, planetarium, ferry terminal, swimming pool, nursery"
  event: "book fair, marathon, science fair, concert, chess tournament, flower show, job fair, kite
    festival, quiz, boat race, craft bazaar, seminar, hackathon, food festival"
  goods: "mangoes, bicycles, sarees, tea, spices, tractors, batteries, umbrellas, rice, sandals,
    pumps, carpets, onions, lamps, cashews, toys, notebooks, pickles, bangles, fans, millets,
    shawls, tiles, radios, baskets, coconuts, helmets, kettles, quilts, clocks"
  topic: "solar power, water supply, road safety, organic farming, recycling, folk music, public
    transport, tree planting, nutrition, bird migration, drip irrigation, literacy, weather
    forecasting, handloom design, soil health, astronomy, composting, street lighting, calligraphy,
    flood control"
  adjective: "new, small, modern, simple, bold, popular, modest, spacious, colourful, useful, quiet,
    cheerful, sturdy, compact, lively, practical, tidy, grand, handsome, clever"
  day: "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday"
  month: "January, February, March, April, May, June, July, August, September, October, November,
    December"
  festival: "Diwali, Eid, Pongal, Onam, Christmas, Holi, Baisakhi, Bihu, Navratri, Lohri, Ugadi,
    Easter"
  language: "Hindi, Tamil, Marathi, Bengali, English, Urdu, Kannada, Telugu, Malayalam, Odia,
    Konkani"
  when: "on {day}, last week, in {month}, yesterday, on {day} evening, earlier this year"
  soon: "next month, this winter, on {day}, in {month}, after {festival}, next year"
  small: "2, 3, 4, 5, 6, 7, 8, 9, 10, 11"
  kab: "kal, aaj, parso, aaj shaam, kal subah, {day} ko, weekend pe"
  bhai: "bhai, yaar, yar, bro, dost, boss"
  bahut: "bahut, bohot, bahot, bht, kaafi, ekdum"
  accha: "accha, acha, achha, mast, badhiya, zabardast, sahi"
  nahi: "nahi, nahin, nhi, nai"
  khana: "samosa, dosa, poha, chai, vada pav, biryani, jalebi, paratha, kulfi, momos, dhokla, chaat,
    halwa, idli, lassi, pakoda"
  cheez: "phone, laptop, charger, parcel, ticket, bag, kurta, helmet, chashma, camera, tiffin,
    speaker, gift, chhata"
  number: "20, 23, 30, 31, 35, 36, 38, 43, 44, 45, 55, 56, 57, 60, 68, 72, 75, 76, 77, 81, 82, 84,
    86, 89, 92, 97, 99, 100, 103, 104, 105, 110, 111, 118, 122, 123, 127, 131, 132, 133, 140, 142,
    144, 146, 149, 150, 153, 156, 157, 160, 161, 163, 169, 174, 176, 178, 186, 191, 196, 197"
  year: "1994, 1996, 1998, 2000, 2002, 2004, 2006, 2008, 2010, 2012, 2014, 2016, 2018, 2020, 2022"
